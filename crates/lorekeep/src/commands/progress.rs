//! Shows how far a long command has got.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lorekeep_store::CopyStage;

/// It clears itself when dropped, and shows only on a terminal.
pub(super) fn bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg} {eta}");
    ProgressBar::no_length()
        .with_style(style.expect("the template is sound"))
        .with_finish(ProgressFinish::AndClear)
}

/// A spinner is for work of unknown length.
pub(super) fn spinner(message: &'static str) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(std::time::Duration::from_millis(120));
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
