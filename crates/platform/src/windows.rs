//! Windows. Files inherit the access rules of the user's profile, which already keep others out.

use std::fs::{self, Metadata, OpenOptions};
use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};

pub fn private_file() -> OpenOptions {
    OpenOptions::new()
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn is_writable_by_others(_: &Metadata) -> bool {
    false
}

pub fn inode(_: &Metadata) -> u64 {
    0
}

pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn parent_process() -> Option<u32> {
    None
}

/// A child gets every inheritable handle, whatever its own streams are. With ours, it would keep the
/// pipes of an agent or a shell open, and they would wait for it.
#[expect(unsafe_code, reason = "the standard library cannot keep a handle from a child")]
pub fn spawn_daemon(command: &mut Command) -> io::Result<Child> {
    let streams =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for handle in streams {
        // SAFETY: This only changes a flag, and fails harmlessly for a stream that the process lacks.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP).spawn()
}

pub fn leave_terminal() -> io::Result<()> {
    Ok(())
}

pub fn allow_open_files(_: u64) {}

pub fn limit_heaps() {}

pub fn handle_file_size_signal() -> io::Result<()> {
    Ok(())
}

pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
