//! Measures the time and the memory of an import, at one size and at a tenth of it.

use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::options::Binary;
use crate::server::Server;

const TURNS: usize = 20;
const VOCABULARY: f64 = 30_000.0;
const SYLLABLES: [&str; 16] = [
    "ba", "den", "fi", "gor", "hu", "jas", "ke", "lin", "mo", "nur", "pa", "ril", "so", "tam",
    "vi", "wen",
];
const FILLERS: [&str; 8] = ["the", "of", "and", "is", "to", "in", "that", "with"];

#[derive(Args)]
pub(crate) struct Plan {
    #[command(flatten)]
    binary: Binary,
    #[arg(long, default_value_t = 2000)]
    megabytes: u64,
}

type Generator = fn(&Path, u64, &mut fastrand::Rng) -> Result<()>;

pub(crate) fn run(plan: &Plan) -> Result<()> {
    println!(
        "| Input | MB | Memories | Seconds | Peak MB of `import` | of the server |\n|---|---|---|---|---|---|"
    );
    let inputs: [(&str, &str, Generator); 2] = [
        ("A chat export", "conversations.json", chat_export),
        ("Transcripts", "projects", transcripts),
    ];
    for ((name, file, generate), megabytes) in
        inputs.into_iter().cartesian_product([plan.megabytes / 10, plan.megabytes])
    {
        let scratch = tempfile::tempdir()?;
        let input = scratch.path().join(file);
        generate(&input, megabytes * 1_000_000, &mut fastrand::Rng::with_seed(1))?;
        let server = Server::start(&plan.binary.path()?, &scratch.path().join("data"))?;
        let started = Instant::now();
        let mut import = server.command(&["import"]).arg(&input).stdout(Stdio::null()).spawn()?;
        let mut peak = 0.0;
        while import.try_wait()?.is_none() {
            peak = peak_megabytes(import.id().into()).unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(20));
        }
        ensure!(import.wait()?.success(), "the import failed");
        let (seconds, of_server) = (started.elapsed().as_secs_f64(), peak_megabytes(server.pid)?);
        let memories = &server.get("/stats")?["memories"];
        println!(
            "| {name} | {megabytes} | {memories} | {seconds:.1} | {peak:.0} | {of_server:.0} |"
        );
    }
    Ok(())
}

fn peak_megabytes(pid: u64) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))
        .context("peak memory can be read only on Linux")?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .context("the process has ended")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

/// A few words are common and most are rare, as in real text.
fn prose(words: usize, random: &mut fastrand::Rng) -> String {
    let word = |position: usize| {
        let rank = VOCABULARY.powf(random.f64()) as usize;
        match position % 2 {
            0 => FILLERS[rank % FILLERS.len()].to_owned(),
            _ => {
                (0..4).map(|digit| SYLLABLES[(rank >> (4 * digit)) % SYLLABLES.len()]).join("")
                    + if position % 16 == 15 { "." } else { "" }
            }
        }
    };
    (0..words).map(word).join(" ")
}

/// Each answer has the results of a web search beside it, which the app does not show.
fn chat_export(path: &Path, bytes: u64, random: &mut fastrand::Rng) -> Result<()> {
    let (mut file, sources) = (BufWriter::new(File::create(path)?), prose(1500, random));
    for number in 0.. {
        let node = |turn: usize| {
            let (role, words, metadata) = if turn.is_multiple_of(2) {
                ("user", 20, Value::Null)
            } else {
                ("assistant", 160, json!({"sources": sources}))
            };
            let message = json!({"author": {"role": role}, "create_time": 1_700_000_000 + number * 600 + turn, "content": {"parts": [prose(words, random)]}, "metadata": metadata});
            (
                turn.to_string(),
                json!({"parent": turn.checked_sub(1).map(|parent| parent.to_string()), "message": message}),
            )
        };
        let mapping = Map::from_iter((0..TURNS).map(node));
        write!(
            file,
            "{}{}",
            if number == 0 { '[' } else { ',' },
            json!({"id": format!("chat-{number}"), "mapping": mapping})
        )?;
        if file.stream_position()? >= bytes {
            break;
        }
    }
    write!(file, "]")?;
    Ok(file.flush()?)
}

/// Most of a transcript is what tools returned.
fn transcripts(folder: &Path, bytes: u64, random: &mut fastrand::Rng) -> Result<()> {
    let (output, mut written) = (prose(1000, random), 0);
    for session in 0.. {
        let mut text = String::new();
        for line in 0..TURNS * 10_usize {
            let (role, block) = match line % 10 {
                0 => ("user", json!({"type": "text", "text": prose(20, random)})),
                9 => ("assistant", json!({"type": "text", "text": prose(160, random)})),
                _ => ("user", json!({"type": "tool_result", "content": output})),
            };
            let row = json!({
                "type": role, "sessionId": format!("session-{session}"), "cwd": format!("/code/app{}", session % 10), "uuid": line.to_string(),
                "parentUuid": line.checked_sub(1).map(|parent| parent.to_string()), "timestamp": 1_700_000_000 + session * 600 + line, "message": {"content": [block]},
            });
            text += &format!("{row}\n");
        }
        let project = folder.join(format!("-code-app{}", session % 10));
        fs::create_dir_all(&project)?;
        fs::write(project.join(format!("{session}.jsonl")), &text)?;
        written += text.len() as u64;
        if written >= bytes {
            break;
        }
    }
    Ok(())
}
