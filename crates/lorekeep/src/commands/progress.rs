//! Shows how far a long command has got.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lorekeep_store::CopyStage;

const LINE_INTERVAL: Duration = Duration::from_secs(10);
const STEPS: u64 = 1000;

/// It clears itself when dropped, and shows only on a terminal.
pub(super) fn bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg} {eta}");
    ProgressBar::no_length()
        .with_style(style.expect("the template is sound"))
        .with_finish(ProgressFinish::AndClear)
}

/// Shows the share of some work that is done: as a bar, or without a terminal as a line now and then.
pub(super) struct Share {
    bar: ProgressBar,
    shown_at: Instant,
}

impl Share {
    pub(super) fn start() -> Self {
        let style = ProgressStyle::with_template("{spinner} {wide_bar} {percent}% {eta}");
        let bar = spinner("").with_style(style.expect("the template is sound"));
        bar.set_length(STEPS);
        Self { bar, shown_at: Instant::now() }
    }

    pub(super) fn set(&mut self, share: f64) {
        self.bar.set_position((share * STEPS as f64) as u64);
        if self.bar.is_hidden() && self.shown_at.elapsed() >= LINE_INTERVAL {
            eprintln!("{:.0}% done", share * 100.0);
            self.shown_at = Instant::now();
        }
    }
}

/// A spinner is for work of unknown length.
pub(super) fn spinner(message: &'static str) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

/// A line for each stage of a copy, and a bar within it.
pub(super) fn of_a_copy() -> impl FnMut(CopyStage, u64, u64) {
    let (bar, mut shown) = (bar(), None);
    move |stage, done, total| {
        if shown.replace(stage) != Some(stage) {
            let line = match stage {
                CopyStage::Copying => format!("Copying {total} rows"),
                CopyStage::Indexing => format!("Indexing {total} passages"),
                CopyStage::Verifying => "Verifying".to_owned(),
            };
            bar.suspend(|| eprintln!("{line}"));
            bar.reset();
        }
        bar.set_length(total);
        bar.set_position(done);
    }
}
