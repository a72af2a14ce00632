//! PostgreSQL and PgBouncer will not run as root, so a test that does has them run as another user.

use std::fs;
use std::path::Path;
use std::process::Command;

#[cfg(unix)]
fn other_user() -> Option<u32> {
    const NOBODY: u32 = 65534;
    let own = tempfile::tempfile().unwrap().metadata().unwrap();
    (std::os::unix::fs::MetadataExt::uid(&own) == 0).then_some(NOBODY)
}

/// Makes the file or folder that user's alone.
pub(crate) fn hand_over(path: &Path) {
    assert!(fs::exists(path).unwrap());
    #[cfg(unix)]
    {
        let mode = if path.is_dir() { 0o700 } else { 0o600 };
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
        std::os::unix::fs::chown(path, other_user(), other_user()).unwrap();
    }
}

pub(crate) fn command(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder);
    #[cfg(unix)]
    if let Some(user) = other_user() {
        use std::os::unix::process::CommandExt;
        command.uid(user).gid(user);
    }
    command
}
