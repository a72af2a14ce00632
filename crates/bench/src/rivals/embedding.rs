//! Sets the time to embed a query beside ONNX Runtime's, on the same file of weights and on one core.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::model::Model;
use crate::times::Times;

const SCRIPT: &str = include_str!("../../onnx_runtime.py");

pub(super) fn against_onnx_runtime(rivals: &Path, queries: &[String]) -> Result<()> {
    let mut python = Command::new(rivals.join("mcp-memory-service/bin/python"));
    python.args(["-c", SCRIPT]).arg(rivals.join("model"));
    let mut child = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = child.stdin.take().context("it has no stdin")?;
    let mut replies = BufReader::new(child.stdout.take().context("it has no stdout")?).lines();
    let (model, mut ours, mut theirs) = (Model::load()?, Times::default(), Times::default());
    for query in queries {
        writeln!(input, "{}", query.replace(['\r', '\n'], " "))?;
        let milliseconds: f64 = replies.next().context("ONNX Runtime has ended")??.parse()?;
        theirs.add(Duration::from_secs_f64(milliseconds / 1e3));
        ours.time(|| model.embed(query))?;
    }
    drop(input);
    child.wait()?;
    let (ours, theirs) = (ours.median(), theirs.median());
    println!("\nE is {ours:.1} ms, {:.2} × ONNX Runtime's {theirs:.1} ms.", ours / theirs);
    Ok(())
}
