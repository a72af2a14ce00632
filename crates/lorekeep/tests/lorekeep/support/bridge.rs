use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;

use super::{Home, text_of, tool_call};

/// `lorekeep mcp`, as a client holds it.
pub(crate) struct Bridge {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Bridge {
    pub(crate) fn new(home: &Home) -> Self {
        Self::spawn(&mut home.command(&["mcp"]))
    }

    pub(crate) fn spawn(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    pub(crate) fn tell(&mut self, line: impl AsRef<[u8]>) {
        self.child.stdin.as_ref().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    #[track_caller]
    pub(crate) fn hear(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }

    #[track_caller]
    pub(crate) fn ask(&mut self, message: Value) -> Value {
        self.tell(message.to_string());
        self.hear()
    }

    #[track_caller]
    pub(crate) fn tool(&mut self, name: &str, arguments: Value) -> String {
        text_of(&self.ask(tool_call(name, arguments)))
    }

    /// Closes stdin, checks that the bridge exits, and returns what it still printed.
    pub(crate) fn close(mut self) -> Vec<String> {
        drop(self.child.stdin.take());
        let rest = self.lines.map(Result::unwrap).collect();
        assert!(self.child.wait().unwrap().success());
        rest
    }
}
