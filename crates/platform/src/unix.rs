//! Linux and macOS.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

/// A file that these options create is for its owner alone.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// Creates the folder and its parents, for their owner alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(path)
}

pub fn is_writable_by_others(metadata: &Metadata) -> bool {
    metadata.mode() & 0o022 != 0
}

pub fn inode(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// A new file's name is on disk only once its folder is.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

pub fn parent_process() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

/// The child outlives this process, and holds none of its pipes. It must call [`leave_terminal`].
pub fn spawn_daemon(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

/// A daemon must outlive Ctrl-C in the terminal that started it, and that terminal's closing.
pub fn leave_terminal() -> io::Result<()> {
    Ok(rustix::process::setsid().map(drop)?)
}

/// Raises the limit on open files to `wanted`, or as near to it as is allowed.
pub fn allow_open_files(wanted: u64) {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|files| files < wanted) {
        let current = Some(maximum.map_or(wanted, |most| most.min(wanted)));
        _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
}

/// Left alone, glibc makes eight heaps for each core, and each keeps the most that it has ever held.
/// This has no effect on the heaps of threads that have started, or if `MALLOC_ARENA_MAX` is set.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the standard library cannot set up the C allocator")]
pub fn limit_heaps() {
    /// A block of this size goes back to the system when it is freed.
    const LARGE_BLOCK_BYTES: i32 = 1 << 20;
    if std::env::var_os("MALLOC_ARENA_MAX").is_some() {
        return;
    }
    let cores = std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
    for (option, value) in [
        (libc::M_ARENA_MAX, i32::try_from(cores).unwrap_or(i32::MAX)),
        (libc::M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES),
        (libc::M_TRIM_THRESHOLD, 4 * LARGE_BLOCK_BYTES),
    ] {
        // SAFETY: This takes the allocator's lock, and refuses a value that is out of range.
        unsafe { libc::mallopt(option, value) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn limit_heaps() {}

/// A write past `ulimit -f` raises a signal that ends the process. With a handler for it, the
/// write fails instead, as on a full disk.
pub fn handle_file_size_signal() -> io::Result<()> {
    let unread = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, unread).map(drop)
}

/// The future ends when the user or a service manager asks the process to stop.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
