//! Writes an ONNX graph: just the parts of its protobuf schema that a transformer needs.

use prost::encoding::{WireType, bytes, encode_key, encode_varint, float};

const OPSET: i64 = 20;
pub(super) const FLOAT: i64 = 1;
const INT8: i64 = 3;
const INT64: i64 = 7;

#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn int(mut self, field: u32, value: i64) -> Self {
        encode_key(field, WireType::Varint, &mut self.0);
        encode_varint(value.cast_unsigned(), &mut self.0);
        self
    }

    fn ints(self, field: u32, values: &[i64]) -> Self {
        values.iter().fold(self, |message, value| message.int(field, *value))
    }

    fn float(mut self, field: u32, value: f32) -> Self {
        float::encode(field, &value, &mut self.0);
        self
    }

    fn bytes(mut self, field: u32, value: impl Into<Vec<u8>>) -> Self {
        bytes::encode(field, &value.into(), &mut self.0);
        self
    }
}

pub(super) enum Attribute {
    Int(i64),
    Float(f32),
    Ints(&'static [i64]),
}

/// Each method adds a value to the graph and returns its name.
#[derive(Default)]
pub(super) struct Graph {
    body: Vec<u8>,
    values: usize,
}

impl Graph {
    pub(super) fn floats(&mut self, shape: &[usize], values: &[f32]) -> String {
        self.constant(FLOAT, shape, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub(super) fn ints(&mut self, values: &[i64]) -> String {
        let raw = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.constant(INT64, &[values.len()], raw)
    }

    pub(super) fn bytes(&mut self, shape: &[usize], values: &[i8]) -> String {
        self.constant(INT8, shape, values.iter().map(|value| value.cast_unsigned()).collect())
    }

    pub(super) fn op(&mut self, op: &str, inputs: &[&str]) -> String {
        self.op_with(op, inputs, None)
    }

    pub(super) fn op_with(
        &mut self,
        op: &str,
        inputs: &[&str],
        attribute: Option<(&str, Attribute)>,
    ) -> String {
        let [output] = self.op_with_outputs(op, inputs, attribute);
        output
    }

    pub(super) fn op_with_outputs<const N: usize>(
        &mut self,
        op: &str,
        inputs: &[&str],
        attribute: Option<(&str, Attribute)>,
    ) -> [String; N] {
        let outputs = std::array::from_fn(|_| self.fresh_name());
        let node = inputs.iter().fold(Message::default(), |node, input| node.bytes(1, *input));
        let mut node =
            outputs.iter().fold(node, |node, output| node.bytes(2, output.as_str())).bytes(4, op);
        if let Some((name, value)) = attribute {
            let named = Message::default().bytes(1, name);
            let attribute = match value {
                Attribute::Float(value) => named.float(2, value).int(20, 1),
                Attribute::Int(value) => named.int(3, value).int(20, 2),
                Attribute::Ints(values) => named.ints(8, values).int(20, 7),
            };
            node = node.bytes(5, attribute.0);
        }
        bytes::encode(1, &node.0, &mut self.body);
        outputs
    }

    /// Splits each row of `rows` among the heads of attention, and puts the axes in this order.
    pub(super) fn by_head(
        &mut self,
        rows: &str,
        [heads, width]: [usize; 2],
        order: &'static [i64],
    ) -> String {
        let shape = self.ints(&[-1, heads as i64, (width / heads) as i64]);
        let split = self.op("Reshape", &[rows, &shape]);
        self.op_with("Transpose", &[&split], Some(("perm", Attribute::Ints(order))))
    }

    /// Mixes each head's `values` by its `scores`, and joins the heads into one row for each token.
    pub(super) fn mix(&mut self, scores: &str, values: &str, width: usize) -> String {
        let shares = self.op_with("Softmax", &[scores], Some(("axis", Attribute::Int(-1))));
        let mixed = self.op("MatMul", &[&shares, values]);
        let by_token =
            self.op_with("Transpose", &[&mixed], Some(("perm", Attribute::Ints(&[1, 0, 2]))));
        let shape = self.ints(&[-1, width as i64]);
        self.op("Reshape", &[&by_token, &shape])
    }

    pub(super) fn into_model(self, inputs: &[&str], output: &str) -> Vec<u8> {
        let value = |name: &str| Message::default().bytes(1, name).0;
        let graph =
            inputs.iter().fold(Message(self.body), |graph, input| graph.bytes(11, value(input)));
        let graph = graph.bytes(12, value(output));
        let opset = Message::default().int(2, OPSET);
        Message::default().int(1, 9).bytes(8, opset.0).bytes(7, graph.0).0
    }

    fn constant(&mut self, data_type: i64, shape: &[usize], raw: Vec<u8>) -> String {
        let name = self.fresh_name();
        let shape: Vec<_> = shape.iter().map(|size| *size as i64).collect();
        let tensor = Message::default().ints(1, &shape).int(2, data_type).bytes(8, name.as_str());
        bytes::encode(5, &tensor.bytes(9, raw).0, &mut self.body);
        name
    }

    fn fresh_name(&mut self) -> String {
        self.values += 1;
        format!("v{}", self.values)
    }
}
