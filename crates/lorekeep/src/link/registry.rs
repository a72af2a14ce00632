//! The folders that are linked on this machine, each in a file of the data folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use lorekeep_engine::SecretHash;
use lorekeep_types::{LinkMode, quoted};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::client::Client;
use crate::folder::{DataFolder, create_private_folder, open_private, read_json, write_json};

const DEFINITION: &str = "json";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Link {
    /// It is canonical, and may be a single file.
    pub(crate) folder: PathBuf,
    pub(crate) project: String,
    /// The project is this folder's. There is none if it was chosen by name.
    pub(crate) working_folder: Option<PathBuf>,
    /// A link's files go to this server alone. There is none for the local one.
    pub(crate) url: Option<String>,
    /// They go with this token alone.
    pub(crate) token_hash: Option<String>,
    pub(crate) mode: LinkMode,
}

impl Link {
    /// Lists the links that the client may sync.
    pub(crate) fn own(client: &Client) -> Result<Vec<Self>> {
        let mut links = Self::all(client)?;
        links.retain(|link| link.token_hash == client.token_hash());
        Ok(links)
    }

    /// Lists the links to the client's server, whichever token made them.
    pub(crate) fn all(client: &Client) -> Result<Vec<Self>> {
        let files = fs::read_dir(client.folder().links()).into_iter().flatten().flatten();
        let files = files
            .map(|file| file.path())
            .filter(|file| file.extension() == Some(DEFINITION.as_ref()));
        let read = |file: PathBuf| {
            read_json::<Self>(&file).with_context(|| format!("cannot read {}", file.display()))
        };
        let mut links: Vec<_> = files.map(read).flatten_ok().try_collect()?;
        links.retain(|link| link.url.as_deref() == client.remote_url());
        links.sort_by(|one, other| one.folder.cmp(&other.folder));
        Ok(links)
    }

    /// Adding a link that is there changes nothing.
    pub(crate) fn add(&self, client: &Client) -> Result<()> {
        for other in Self::all(client)? {
            let (folder, project) = (other.folder.display(), quoted(&other.project));
            if other.folder == self.folder {
                ensure!(
                    other.name() == self.name(),
                    "{folder} is linked to the project {project} in another way. Unlink it first"
                );
            } else if other.folder.starts_with(&self.folder)
                || self.folder.starts_with(&other.folder)
            {
                bail!("it overlaps with {folder}, which is linked. Unlink that first");
            }
        }
        create_private_folder(&client.folder().links())?;
        write_json(&self.file(client.folder(), DEFINITION), self)
    }

    /// The state is kept, so that a folder which is linked again goes on with the same memories.
    pub(crate) fn remove(&self, data: &DataFolder) -> Result<()> {
        let _no_sync = self.lock(data)?;
        Ok(fs::remove_file(self.file(data, DEFINITION))?)
    }

    /// Only one process at a time syncs a folder. Returns `None` if it has been unlinked meanwhile.
    pub(super) fn lock(&self, data: &DataFolder) -> Result<Option<File>> {
        let lock = open_private(&self.file(data, "lock"))?;
        lock.lock()?;
        Ok(self.file(data, DEFINITION).exists().then_some(lock))
    }

    pub(super) fn state<T: DeserializeOwned + Default>(&self, data: &DataFolder) -> Result<T> {
        let file = self.state_file(data);
        Ok(read_json(&file)
            .with_context(|| format!("cannot read {}. Delete it", file.display()))?
            .unwrap_or_default())
    }

    pub(super) fn state_file(&self, data: &DataFolder) -> PathBuf {
        self.file(data, "state")
    }

    /// Paths outside a repository start below this folder, so that they include the linked one's name.
    pub(super) fn parent(&self) -> &Path {
        self.folder.parent().unwrap_or(&self.folder)
    }

    fn file(&self, data: &DataFolder, ending: &str) -> PathBuf {
        data.links().join(self.name()).with_extension(ending)
    }

    fn name(&self) -> String {
        let key = json!([
            self.url,
            self.project.to_lowercase(),
            self.folder.to_string_lossy(),
            self.mode
        ]);
        SecretHash::of(&key.to_string()).file_name()
    }
}
