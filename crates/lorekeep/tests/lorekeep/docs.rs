//! The reference pages keep up with the program.

use serde_json::json;

use crate::support::{Home, rpc};

#[test]
fn every_setting_is_documented() {
    let (help, page) =
        (Home::new().run(&["--help"]), include_str!("../../../../docs/configuration.md"));
    let lines = help.split_once("Settings (").unwrap().1.lines();
    let names: Vec<_> =
        lines.filter_map(|line| line.trim().strip_prefix("--")?.split_once(" <")).collect();
    assert!(names.len() > 5);
    for (flag, _) in names {
        assert!(page.contains(&format!("| `{}` |", flag.replace('-', "_"))), "{flag}");
    }
}

#[test]
fn every_tool_and_argument_is_documented() {
    let (home, page) = (Home::new(), include_str!("../../../../docs/tools.md"));
    for tool in
        home.start().mcp(rpc("tools/list", json!({})))["result"]["tools"].as_array().unwrap()
    {
        let section = page
            .split("\n## ")
            .find(|section| section.starts_with(&format!("`{}`", tool["name"].as_str().unwrap())));
        for argument in tool["inputSchema"]["properties"].as_object().unwrap().keys() {
            assert!(section.unwrap().contains(&format!("`{argument}`")), "{argument}");
        }
    }
}
