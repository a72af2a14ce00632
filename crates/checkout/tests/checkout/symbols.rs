//! Notes on one function, class or constant.

use crate::fixture::Tree;

/// Each has a file, how a note names something in it, and its source. `INSIDE` is part of that thing, and
/// `OUTSIDE` is not.
const SOURCES: [(&str, &str, &str); 24] = [
    (
        "a.go",
        "scanAll",
        "func scanAll() {\nouter:\n\tfor {\n\t\tINSIDE('{')\n\t}\n}\nvar other = OUTSIDE\n",
    ),
    (
        "a.py",
        "calc_fee",
        "def calc_fee():\n    a = 1\n# old comment\n    return INSIDE\n# OUTSIDE\ndef other():\n    pass\n",
    ),
    ("a.sh", "write_conf", "write_conf() {\n  cat <<END\nINSIDE\nEND\n}\nOUTSIDE\n"),
    (
        "a.rs",
        "sql_text",
        "fn sql_text() -> &str {\n    \"\nSELECT INSIDE\"\n}\nconst OTHER: u8 = OUTSIDE;\n",
    ),
    ("a.py", "FEE_TABLE", "FEE_TABLE = {\n    1: INSIDE,\n    }\nOTHER = {\n    1: OUTSIDE,\n}\n"),
    (
        "a.py",
        "Cart.total",
        "class Cart(Base):\n    def total(self):\n        INSIDE\nclass Gift(Cart):\n    def total(self):\n        OUTSIDE\n",
    ),
    (
        "a.py",
        "read_body",
        "def read_body():\n    \"\"\"See `the\n    \"\"\"\n    INSIDE  # one ` only\ndef other():\n    OUTSIDE\n",
    ),
    (
        "a.rs",
        "Order::new",
        "impl<T> Order<T>\nwhere\n    T: Clone,\n{\n    fn new() { INSIDE('`') }\n}\nimpl Cart {\n    fn new() { OUTSIDE }\n}\n",
    ),
    ("a.rs", "orders::parse", "fn parse() { INSIDE }\nfn other() { OUTSIDE }\n"),
    (
        "a.cc",
        "Cart::total",
        "int Cart::total() {\n  INSIDE;\n}\nint Gift::total() {\n  OUTSIDE;\n}\n",
    ),
    (
        "a.rs",
        "parse_id",
        "use OUTSIDE;\n/// OUTSIDE\n#[inline]\npub(crate) fn parse_id<T>(\n    text: T,\n) -> u8\nwhere\n    T: Into<u8>,\n{\n    INSIDE\n}\n\nfn other() { parse_id(OUTSIDE); }\n",
    ),
    (
        "a.rs",
        "Order::new",
        "impl Cart {\n    fn new() {\n        OUTSIDE\n    }\n}\nimpl Order {\n    fn new() {\n        INSIDE\n    }\n    fn other() { OUTSIDE }\n}\n",
    ),
    (
        "a.rs",
        "MAX_RETRIES",
        "const OTHER: u8 = OUTSIDE;\npub const MAX_RETRIES: u8 = INSIDE;\nfn other() -> u8 { MAX_RETRIES + OUTSIDE }\n",
    ),
    (
        "a.py",
        "`load`",
        "import OUTSIDE\n\n@cached\ndef load(path):\n    query = \"\"\"\nSELECT 1\n\"\"\"\n\n    return INSIDE\n\n\ndef other():\n    load(OUTSIDE)\n",
    ),
    (
        "a.py",
        "Cart.total",
        "class Cart:\n    async def total(self):\n        return INSIDE\n\n    def other(self):\n        return self.total(OUTSIDE)\n",
    ),
    (
        "a.ts",
        "fetchUser",
        "export const fetchUser = async (id) => {\n  return INSIDE;\n};\nfetchUser(OUTSIDE).then((user) => {\n  OUTSIDE;\n});\n",
    ),
    (
        "a.ts",
        "render()",
        "class View {\n  private render(): Node {\n    return INSIDE;\n  }\n  other() {\n    if (render()) {\n      OUTSIDE;\n    }\n  }\n}\n",
    ),
    (
        "a.go",
        "ServeOrders",
        "func (s *Server) ServeOrders(w Writer) error {\n\treturn INSIDE\n}\n\nfunc other() { OUTSIDE }\n",
    ),
    (
        "A.java",
        "findById",
        "class A {\n    @Override\n    public List<Order> findById(long id) throws Oops {\n        return INSIDE;\n    }\n    int other() { return findById(OUTSIDE); }\n}\n",
    ),
    (
        "a.c",
        "read_page",
        "int read_page(int OUTSIDE);\nstatic int *read_page(int number)\n{\n\tint x;\n#ifdef FAST\n\treturn INSIDE;\n#endif\n}\nint other = OUTSIDE;\n",
    ),
    (
        "a.rb",
        "ship_order",
        "class A\n  def self.ship_order(id)\n    go\n  rescue Oops\n    INSIDE\n  end\n\n  def other = OUTSIDE\nend\n",
    ),
    ("a.sh", "clean_up", "clean_up() {\n  rm INSIDE\n}\nclean_up OUTSIDE\n"),
    (
        "a.sql",
        "order_items",
        "CREATE TABLE order_items (\n  id INSIDE\n);\nSELECT OUTSIDE FROM order_items;\n",
    ),
    ("a.py", "the connect function", "def connect():\n    INSIDE\n\ndef close():\n    OUTSIDE\n"),
];

#[test]
fn a_note_on_a_symbol_is_flagged_only_for_an_edit_within_it() {
    let tree = Tree::empty();
    for (path, symbol, source) in SOURCES {
        tree.write(path, source);
        tree.commit();
        let note = tree.save(Some(path), &format!("Mind {symbol}, which is slow"));
        tree.edit(path, "OUTSIDE", "other");
        assert_eq!(tree.state(&note), "current", "{source}");
        tree.edit(path, "INSIDE", "other");
        assert_eq!(tree.state(&note), "changed +1 -1 uncommitted", "{source}");
    }
}

const ORDERS: &str = "fn parse_id() {\n    first();\n    second();\n}\n\nfn other() {}\n";

#[test]
fn a_symbol_is_found_without_its_file_unless_several_define_it() {
    let tree = Tree::with(&["a.rs"]);
    tree.write("orders.rs", ORDERS);
    tree.write("README.md", "fn parse_id() is explained here");
    let note = tree.save(None, "parse_id drops leading zeros, as on GitHub");
    let check = tree.check(&note);
    assert_eq!(
        (check.path.as_deref(), check.symbol.as_deref()),
        (Some("orders.rs"), Some("parse_id"))
    );
    tree.write("stock.rs", ORDERS);
    assert_eq!(tree.open().check(&tree.save(None, "parse_id drops leading zeros")), None);
}

#[test]
fn a_symbol_is_followed_to_another_file_and_is_gone_when_it_is_deleted() {
    let tree = Tree::with(&["ids.rs"]);
    tree.write("orders.rs", ORDERS);
    tree.commit();
    let note = tree.save(None, "orders.rs::parse_id drops leading zeros");
    tree.edit("orders.rs", "fn other", "fn another");
    tree.commit();
    tree.write("orders.rs", "use ids::parse_id;\n");
    tree.edit(
        "ids.rs",
        ", 19);",
        ", 19);\nmod inner {\n    fn parse_id() {\n        first();\n        second();\n    }\n}",
    );
    assert_eq!(tree.state(&note), "moved ids.rs uncommitted");
    tree.commit();
    assert_eq!(tree.state(&note), "moved ids.rs 01-04");
    tree.write("orders.rs", "// parse_id was here.\n");
    tree.write_source("ids.rs");
    tree.commit();
    assert_eq!(tree.state(&note), "gone 01-04");
}

#[test]
fn a_tie_holds_no_source() {
    let tree = Tree::with(&["a.rs"]);
    tree.git("switch --quiet --create retry");
    tree.write("orders.rs", ORDERS);
    let tie = format!("{:?}", tree.save(Some("orders.rs"), "parse_id is slow").tie);
    assert!(
        tie.contains("LineSample") && !tie.contains("first") && !tie.contains("other"),
        "{tie}"
    );
}
