//! The values that go into a statement and come out of it, and how our types map to them.

use jiff::Timestamp;
use lorekeep_search::keys::{ChunkKey, MemoryKey};
use lorekeep_types::requests::Keep;
use lorekeep_types::{Choice, Kind, MemoryId, Origin, Relation, Scope, Tier};

use crate::error::{Result, StoreError};
use crate::model::{EntityKey, ModelKey, ProjectKey, TaskId, UserKey};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Value<'a> {
    Null,
    Int(i64),
    Real(f64),
    Text(&'a str),
    Blob(&'a [u8]),
    /// A list is only a parameter, such as that of [`super::Transaction::is_listed`].
    Ints(&'a [i64]),
}

#[derive(Debug, Clone)]
pub(crate) enum OwnedValue {
    Null,
    Int(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
    Ints(Vec<i64>),
}

impl From<Value<'_>> for OwnedValue {
    fn from(value: Value<'_>) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Int(number) => Self::Int(number),
            Value::Real(number) => Self::Real(number),
            Value::Text(text) => Self::Text(text.to_owned()),
            Value::Blob(bytes) => Self::Blob(bytes.to_vec()),
            Value::Ints(ids) => Self::Ints(ids.to_vec()),
        }
    }
}

impl OwnedValue {
    pub(crate) fn borrowed(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Int(number) => Value::Int(*number),
            Self::Real(number) => Value::Real(*number),
            Self::Text(text) => Value::Text(text),
            Self::Blob(bytes) => Value::Blob(bytes),
            Self::Ints(ids) => Value::Ints(ids),
        }
    }
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::Value::from($value)),*] };
}
pub(crate) use params;

/// A type that a column can be read as.
pub(crate) trait FromValue<'a>: Sized {
    fn from_value(value: Value<'a>) -> Result<Self>;
}

pub(crate) trait RowId {
    fn row_id(&self) -> i64;
}

pub(crate) fn row_ids(keys: impl IntoIterator<Item = impl RowId>) -> Vec<i64> {
    keys.into_iter().map(|key| key.row_id()).collect()
}

macro_rules! into_value {
    ($($type:ty: $name:ident => $value:expr),+ $(,)?) => {
        $(impl<'a> From<$type> for Value<'a> {
            fn from($name: $type) -> Self {
                $value
            }
        })+
    };
}

/// Each `$read` gives `None` if the value does not fit the type.
macro_rules! from_value {
    ($($type:ty: $variant:ident($name:ident) => $read:expr, $what:literal);+ $(;)?) => {
        $(impl<'a> FromValue<'a> for $type {
            fn from_value(value: Value<'a>) -> Result<Self> {
                let Value::$variant($name) = value else { return Err(StoreError::Damaged("a column")) };
                $read.ok_or(StoreError::Damaged($what))
            }
        })+
    };
}

macro_rules! stored_as_integer {
    ($($type:ty),+) => {$(
        into_value!($type: number => Self::Int(number.try_into().unwrap_or(i64::MAX)));
        from_value!($type: Int(number) => number.try_into().ok(), "a column");
    )+};
}

macro_rules! stored_as_row_id {
    ($($type:ty),+) => {$(
        into_value!($type: key => Self::Int(key.0));
        from_value!($type: Int(id) => Some(Self(id)), "a column");
        impl RowId for $type {
            fn row_id(&self) -> i64 {
                self.0
            }
        }
    )+};
}

macro_rules! stored_by_name {
    ($($type:ty),+) => {$(
        into_value!($type: choice => Self::Text(choice.name()));
        from_value!($type: Text(name) => Self::from_name(name), "an enum");
    )+};
}

stored_as_integer!(i32, i64, u16, u32, u64, usize);
stored_as_row_id!(ChunkKey, EntityKey, MemoryKey, ModelKey, ProjectKey, TaskId, UserKey);
stored_by_name!(Keep, Kind, Origin, Relation, Scope, Tier);

into_value! {
    bool: flag => Self::Int(flag.into()),
    f32: number => Self::Real(number.into()),
    f64: number => Self::Real(number),
    Timestamp: time => Self::Int(time.as_microsecond()),
    &'a str: text => Self::Text(text),
    &'a MemoryId: id => Self::Text(id.as_str()),
    &'a Vec<u8>: bytes => Self::Blob(bytes),
    &'a Vec<i64>: ids => Self::Ints(ids),
    &'a [i64]: ids => Self::Ints(ids),
}

from_value! {
    bool: Int(number) => Some(number != 0), "a column";
    f32: Real(number) => Some(number as f32), "a column";
    f64: Real(number) => Some(number), "a column";
    Timestamp: Int(micros) => Self::from_microsecond(micros).ok(), "a time";
    &'a str: Text(text) => Some(text), "a column";
    String: Text(text) => Some(text.to_owned()), "a column";
    MemoryId: Text(id) => id.parse().ok(), "an id";
    &'a [u8]: Blob(bytes) => Some(bytes), "a column";
    Vec<u8>: Blob(bytes) => Some(bytes.to_vec()), "a column";
    [u8; 16]: Blob(key) => key.try_into().ok(), "a key";
}

impl<'a, const N: usize> From<&'a [u8; N]> for Value<'a> {
    fn from(bytes: &'a [u8; N]) -> Self {
        Self::Blob(bytes)
    }
}

impl<'a, T: Into<Self>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: Value<'a>) -> Result<Self> {
        if let Value::Null = value { Ok(None) } else { T::from_value(value).map(Some) }
    }
}

impl FromValue<'_> for OwnedValue {
    fn from_value(value: Value<'_>) -> Result<Self> {
        Ok(value.into())
    }
}

impl RowId for i64 {
    fn row_id(&self) -> i64 {
        *self
    }
}

impl<T: RowId> RowId for &T {
    fn row_id(&self) -> i64 {
        T::row_id(self)
    }
}
