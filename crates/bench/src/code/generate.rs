//! Generates a large repository, whose commits edit, rename, delete and move its files.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use super::git;

const FILES_PER_FOLDER: usize = 20;
const FOLDERS_PER_PACKAGE: usize = 50;
const FUNCTIONS: usize = 6;
const FOLDER_MOVE_INTERVAL: usize = 200;
/// The first commit is made in January 2023, and another every hour.
const START: usize = 1_672_531_200;

struct SourceFile {
    path: String,
    number: usize,
    /// Each function's body follows from its seed.
    seeds: [u64; FUNCTIONS],
}

impl SourceFile {
    fn new(path: String, number: usize, rng: &mut Rng) -> Self {
        Self { path, number, seeds: std::array::from_fn(|_| rng.u64(..)) }
    }

    fn write(&self, out: &mut impl Write) -> Result<()> {
        let mut text = String::new();
        for (index, seed) in self.seeds.iter().enumerate() {
            let mut rng = Rng::with_seed(*seed);
            text += &format!("pub fn step_{}_{index}(input: u64) -> u64 {{\n", self.number);
            (0..4).for_each(|_| {
                text += &format!("    let input = input.wrapping_mul({});\n", rng.u32(..))
            });
            text += "    input\n}\n\n";
        }
        Ok(writeln!(out, "M 644 inline {}\ndata {}\n{text}", self.path, text.len())?)
    }
}

pub(super) fn generate(folder: &Path, files: usize, commits: usize) -> Result<()> {
    git::run(folder, &["init", "--quiet", "--initial-branch=main"])?;
    let mut import =
        git::command(folder).args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn()?;
    let mut out = BufWriter::new(import.stdin.take().context("it has no stdin")?);
    let mut rng = Rng::with_seed(1);
    let mut all = Vec::from_iter((0..files).map(|number| {
        let module = number / FILES_PER_FOLDER;
        let path = format!("packages/p{}/m{module}/file_{number}.rs", module / FOLDERS_PER_PACKAGE);
        SourceFile::new(path, number, &mut rng)
    }));
    for commit in 0..commits {
        let time = START + 3600 * commit;
        writeln!(
            out,
            "commit refs/heads/main\ncommitter Bench <bench@example.com> {time} +0000\ndata 0"
        )?;
        match commit {
            0 => all.iter().try_for_each(|file| file.write(&mut out))?,
            _ => change(&mut all, files + commit, &mut rng, &mut out)?,
        }
    }
    out.flush()?;
    drop(out);
    ensure!(import.wait()?.success(), "git fast-import failed");
    // A clone's pack is laid out like this, with the newest objects the quickest to read.
    git::run(folder, &["repack", "--quiet", "-a", "-d", "-f", "--window=4"]).map(drop)
}

/// Of twenty commits, one renames a file, one replaces a file, and the rest edit two. `number` is unused so far.
fn change(
    all: &mut [SourceFile],
    number: usize,
    rng: &mut Rng,
    out: &mut impl Write,
) -> Result<()> {
    let index = rng.usize(..all.len());
    let old = all[index].path.clone();
    let folder = old.rsplit_once('/').map_or("", |(folder, _)| folder);
    let new = format!("{folder}/file_{number}.rs");
    if number.is_multiple_of(FOLDER_MOVE_INTERVAL) {
        let moved = format!("packages/moved/m{number}");
        for file in all.iter_mut().filter(|file| file.path.starts_with(&format!("{folder}/"))) {
            file.path = file.path.replacen(folder, &moved, 1);
        }
        return Ok(writeln!(out, "R {folder} {moved}")?);
    }
    match rng.usize(..20) {
        0 => (all[index].path, all[index].seeds[0]) = (new, rng.u64(..)),
        1 => all[index] = SourceFile::new(new, number, rng),
        _ => {
            for index in [index, rng.usize(..all.len())] {
                all[index].seeds[rng.usize(..FUNCTIONS)] = rng.u64(..);
                all[index].write(out)?;
            }
            return Ok(());
        }
    }
    writeln!(out, "D {old}")?;
    all[index].write(out)
}
