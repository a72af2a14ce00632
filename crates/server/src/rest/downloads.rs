//! The routes that answer with a file, which is sent as it is read.

use std::io::{self, BufWriter, Write};

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use futures_util::{StreamExt, stream};
use lorekeep_engine::{Engine, Principal};
use lorekeep_transfer::ExportWriter;
use lorekeep_types::requests::{Export, NamedBackup, Request};
use lorekeep_types::{Error, Param, Result};
use tokio::sync::mpsc;

use crate::App;
use crate::app::acquire;
use crate::failure::{Failure, crashed};
use crate::http::Arguments;

const CHUNK_BYTES: usize = 64 << 10;
const CHUNKS_AHEAD: usize = 4;

pub(super) struct Download {
    pub(super) id: &'static str,
    pub(super) path: &'static str,
    pub(super) summary: &'static str,
    pub(super) media_type: &'static str,
    pub(super) params: fn() -> &'static [Param],
}

const EXPORT: Download = Download {
    id: "export",
    path: "/export",
    summary: "Download all memories, or those that pass a filter, with their history and links",
    media_type: "application/x-ndjson",
    params: Export::params,
};
const BACKUP: Download = Download {
    id: "download_backup",
    path: "/backups/{backup}",
    summary: "Download a backup",
    media_type: "application/octet-stream",
    params: NamedBackup::params,
};
pub(super) const DOWNLOADS: [Download; 2] = [EXPORT, BACKUP];

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/api/v1/export", get(export))
        .route("/api/v1/backups/{backup}", get(backup))
}

pub async fn export(
    State(app): State<App>,
    Extension(who): Extension<Principal>,
    Arguments(arguments, _): Arguments,
) -> Result<Response, Failure> {
    let request = who.labels().timezone.enter(|| Export::parse(arguments))?;
    send(&app, EXPORT, who, |engine, who, output| {
        let mut file = ExportWriter::new(output, engine.now()).map_err(broken)?;
        engine
            .transfer()
            .export_part(who, request, &mut |record| file.write(&record).map_err(broken))?;
        file.finish().map_err(broken)
    })
    .await
}

pub async fn backup(
    State(app): State<App>,
    Extension(who): Extension<Principal>,
    Arguments(arguments, _): Arguments,
) -> Result<Response, Failure> {
    let request = NamedBackup::parse(arguments)?;
    send(&app, BACKUP, who, move |engine, who, output| {
        io::copy(&mut engine.backups().open(who, request)?, output).map(drop).map_err(broken)
    })
    .await
}

fn broken(error: io::Error) -> Error {
    Error::internal(format!("The file could not be sent: {error}."))
}

/// `None` says that the file is whole.
struct ChunkSender(mpsc::Sender<Result<Option<Bytes>>>);

impl Write for ChunkSender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.blocking_send(Ok(Some(Bytes::copy_from_slice(bytes))));
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A failure before the first chunk is an error reply. A later one breaks the connection.
async fn send(
    app: &App,
    download: Download,
    who: Principal,
    write: impl FnOnce(&Engine, &Principal, &mut dyn Write) -> Result<()> + Send + 'static,
) -> Result<Response, Failure> {
    // The engine checks this too, but nobody else should get to wait for a turn.
    who.require_to_export()?;
    let permit = acquire(&app.downloads, "too many downloads are under way").await?;
    let ((sender, mut receiver), engine) = (mpsc::channel(CHUNKS_AHEAD), app.engine.clone());
    tokio::task::spawn_blocking(move || {
        let mut output = BufWriter::with_capacity(CHUNK_BYTES, ChunkSender(sender));
        let outcome =
            write(&engine, &who, &mut output).and_then(|()| output.flush().map_err(broken));
        let (ChunkSender(sender), _unsent) = output.into_parts();
        _ = sender.blocking_send(outcome.map(|()| None));
        drop(permit);
    });
    let first = receiver.recv().await.unwrap_or_else(|| Err(crashed()))?.unwrap_or_default();
    let rest = stream::try_unfold(receiver, async |mut receiver| {
        let chunk = receiver.recv().await.unwrap_or_else(|| Err(crashed()))?;
        Ok::<_, Error>(chunk.map(|chunk| (chunk, receiver)))
    });
    let headers =
        [(header::CONTENT_TYPE, download.media_type), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, Body::from_stream(stream::iter([Ok(first)]).chain(rest))).into_response())
}
