//! Passes TCP on with a delay, as a network between a server and its database would.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// Returns the address at which it listens, for as long as the program runs.
pub(super) fn start(target: String, round_trip: Duration) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    let connect = move |near: TcpStream| -> io::Result<()> {
        let far = TcpStream::connect(&target)?;
        pass_on(near.try_clone()?, far.try_clone()?, round_trip / 2)?;
        pass_on(far, near, round_trip / 2)
    };
    thread::spawn(move || listener.incoming().flatten().for_each(|near| _ = connect(near)));
    Ok(address)
}

/// Reading goes on while earlier bytes wait, so the delay does not limit the rate.
fn pass_on(mut from: TcpStream, mut to: TcpStream, delay: Duration) -> io::Result<()> {
    to.set_nodelay(true)?;
    let (sender, packets) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            _ = sender.send((Instant::now() + delay, buffer[..length].to_vec()));
        }
    });
    thread::spawn(move || {
        _ = packets.iter().try_for_each(|(due, bytes): (Instant, Vec<u8>)| {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&bytes)
        });
        _ = to.shutdown(Shutdown::Both);
    });
    Ok(())
}
