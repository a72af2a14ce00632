//! Fetches a published model into the model directory, where several daemons may share it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ureq::Body;
use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;

use crate::error::{Result, unavailable};
use crate::files::sha256;
use crate::http::agent_config;
use crate::spec::{Release, ReleaseFile, Source};

/// A stalled transfer is dropped after this long, and resumed where it stood.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(120);

/// Where models come from and where they are kept.
#[derive(Clone)]
pub struct Hub {
    pub model_dir: PathBuf,
    pub endpoint: String,
    /// It is sent only if the hub refuses a file without it.
    pub token: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Downloading { done_bytes: u64, total_bytes: u64 },
    Loading,
}

impl Hub {
    /// Uses Hugging Face, or the mirror that `HF_ENDPOINT` names, with any token in `HF_TOKEN`.
    pub fn new(model_dir: PathBuf) -> Self {
        let variable = |name| {
            Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let endpoint =
            variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        Self { model_dir, endpoint, token: variable("HF_TOKEN") }
    }

    /// Returns the model's folder once every file in it matches its checksum. With the files
    /// already there, it neither writes nor uses the network.
    pub(crate) fn fetch(&self, source: &Source, report: &dyn Fn(Progress)) -> Result<PathBuf> {
        let model = match source {
            Source::Hub(release) => release,
            Source::Folder(folder) => return Ok(folder.clone()),
        };
        let folder = self.model_dir.join(model.name);
        let is_missing = |file: &&ReleaseFile| !matches_checksum(&folder.join(file.path), file);
        let missing: Vec<_> = model.files.iter().filter(is_missing).collect();
        if missing.is_empty() {
            return Ok(folder);
        }
        let total_bytes = missing.iter().map(|file| file.bytes).sum();
        report(Progress::Downloading { done_bytes: 0, total_bytes });
        let _lock = lock(&folder)
            .map_err(|error| unavailable(format!("cannot write to {}", folder.display()), error))?;
        let mut earlier_bytes = 0;
        // Another process may have fetched them while we waited for the lock.
        for file in missing.into_iter().filter(is_missing) {
            let (endpoint, Release { repository, revision, .. }) =
                (self.endpoint.trim_end_matches('/'), model);
            let url = format!("{endpoint}/{repository}/resolve/{revision}/{}", file.path);
            tracing::info!(model = model.name, file = file.path, bytes = file.bytes, "downloading");
            download(&url, self.token.as_deref(), &folder.join(file.path), file, &|bytes| {
                report(Progress::Downloading { done_bytes: earlier_bytes + bytes, total_bytes });
            })?;
            earlier_bytes += file.bytes;
        }
        report(Progress::Loading);
        Ok(folder)
    }
}

fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.join(".lock"))?;
    lock.lock()?;
    Ok(lock)
}

fn download(
    url: &str,
    token: Option<&str>,
    target: &Path,
    file: &ReleaseFile,
    report: &dyn Fn(u64),
) -> Result<()> {
    let failed = |error| unavailable(format!("cannot download {}", file.path), error);
    let partial = target.with_added_extension("part");
    let size = || fs::metadata(&partial).map_or(0, |metadata| metadata.len());
    fs::create_dir_all(target.parent().unwrap_or(target)).map_err(failed)?;
    while size() < file.bytes {
        let before = size();
        let outcome = request(url, token, before)
            .and_then(|response| transfer(response, &partial, before, file.bytes, report));
        if size() <= before {
            outcome.map_err(failed)?;
            break;
        }
    }
    if !matches_checksum(&partial, file) {
        fs::remove_file(&partial).map_err(failed)?;
        return Err(failed(io::Error::other("it does not match its checksum")));
    }
    fs::rename(&partial, target).map_err(failed)
}

/// Asks for the file from `offset` on.
fn request(url: &str, token: Option<&str>, offset: u64) -> io::Result<Response<Body>> {
    // The hub redirects within itself for small files, and to a store that must not see the token for large ones.
    let config = agent_config(url)
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_recv_response(Some(TRANSFER_TIMEOUT))
        .timeout_recv_body(Some(TRANSFER_TIMEOUT));
    let agent = config.build().new_agent();
    let send = |token: Option<&str>| {
        let range = (offset > 0).then(|| ("range", format!("bytes={offset}-")));
        let headers = range
            .into_iter()
            .chain(token.map(|token| ("authorization", format!("Bearer {token}"))));
        let request =
            headers.fold(agent.get(url), |request, (name, value)| request.header(name, value));
        request.call().map_err(io::Error::other)
    };
    let response = send(None)?;
    let is_refused = matches!(response.status().as_u16(), 401 | 403 | 404);
    if is_refused && token.is_some() { send(token) } else { Ok(response) }
}

/// Adds to `partial` what the response has, which is the file from `offset` on or else all of it.
fn transfer(
    response: Response<Body>,
    partial: &Path,
    offset: u64,
    total: u64,
    report: &dyn Fn(u64),
) -> io::Result<()> {
    let (mut output, mut done) = match response.status().as_u16() {
        200 => (File::create(partial)?, 0),
        206 => (File::options().append(true).open(partial)?, offset),
        status @ (401 | 403) => {
            return Err(io::Error::other(format!(
                "the server answered {status}. If the model is gated, accept its terms there and set HF_TOKEN"
            )));
        }
        status => {
            // A server that will not resume may still send the whole.
            if status == 416 {
                fs::remove_file(partial)?;
            }
            return Err(io::Error::other(format!("the server answered {status}")));
        }
    };
    let (mut body, mut buffer) =
        (response.into_body().into_reader().take(total - done), vec![0; 1 << 16]);
    loop {
        let read = body.read(&mut buffer)?;
        if read == 0 {
            return output.sync_all();
        }
        output.write_all(&buffer[..read])?;
        done += read as u64;
        report(done);
    }
}

fn matches_checksum(path: &Path, file: &ReleaseFile) -> bool {
    sha256(path).is_ok_and(|sum| sum == file.sha256)
}
