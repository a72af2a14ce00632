//! The values that go into a statement and come out of it.

use jiff::Timestamp;
use lorekeep_search::Place;
use lorekeep_types::{Choice, MemoryId};

use crate::{Result, StoreError};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Value<'a> {
    Null,
    Int(i64),
    Real(f64),
    Text(&'a str),
    Blob(&'a [u8]),
}

#[derive(Debug, Clone)]
pub(crate) enum OwnedValue {
    Null,
    Int(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
}

impl From<Value<'_>> for OwnedValue {
    fn from(value: Value<'_>) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Int(number) => Self::Int(number),
            Value::Real(number) => Self::Real(number),
            Value::Text(text) => Self::Text(text.to_owned()),
            Value::Blob(bytes) => Self::Blob(bytes.to_vec()),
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
        }
    }
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::Value::from($value)),*] };
}
pub(crate) use params;

macro_rules! into_value {
    ($($type:ty => |$name:ident| $value:expr),+ $(,)?) => {
        $(impl<'a> From<$type> for Value<'a> {
            fn from($name: $type) -> Self {
                $value
            }
        })+
    };
}

into_value! {
    i64 => |number| Self::Int(number),
    u32 => |number| Self::Int(number.into()),
    usize => |number| Self::Int(i64::try_from(number).unwrap_or(i64::MAX)),
    bool => |flag| Self::Int(flag.into()),
    f64 => |number| Self::Real(number),
    Timestamp => |time| Self::Int(time.as_microsecond()),
    &'a str => |text| Self::Text(text),
    &'a Vec<u8> => |bytes| Self::Blob(bytes),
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

/// A result row, read from left to right.
pub(crate) struct Row<'a>(pub(crate) std::slice::Iter<'a, Value<'a>>);

impl<'a> Row<'a> {
    fn next<T>(&mut self, read: impl FnOnce(Value<'a>) -> Option<T>) -> Result<T> {
        self.0.next().copied().and_then(read).ok_or(StoreError::Damaged("a column"))
    }

    pub(crate) fn int<T: TryFrom<i64>>(&mut self) -> Result<T> {
        self.next(
            |value| if let Value::Int(number) = value { number.try_into().ok() } else { None },
        )
    }

    pub(crate) fn flag(&mut self) -> Result<bool> {
        Ok(self.int::<i64>()? != 0)
    }

    pub(crate) fn real(&mut self) -> Result<f64> {
        self.next(|value| if let Value::Real(number) = value { Some(number) } else { None })
    }

    pub(crate) fn text(&mut self) -> Result<&'a str> {
        self.next(|value| if let Value::Text(text) = value { Some(text) } else { None })
    }

    pub(crate) fn blob(&mut self) -> Result<&'a [u8]> {
        self.next(|value| if let Value::Blob(bytes) = value { Some(bytes) } else { None })
    }

    pub(crate) fn id(&mut self) -> Result<MemoryId> {
        self.text()?.parse().map_err(|_| StoreError::Damaged("an id"))
    }

    pub(crate) fn time(&mut self) -> Result<Timestamp> {
        Timestamp::from_microsecond(self.int()?).map_err(|_| StoreError::Damaged("a time"))
    }

    pub(crate) fn choice<T: Choice>(&mut self) -> Result<T> {
        T::from_name(self.text()?).ok_or(StoreError::Damaged("an enum"))
    }

    /// Two columns: the thread and the position in it.
    pub(crate) fn place(&mut self) -> Result<Option<Place>> {
        let (thread, position) = (self.nullable(Self::int)?, self.nullable(Self::int)?);
        Ok(thread.zip(position).map(|(thread, position)| Place { thread, position }))
    }

    pub(crate) fn nullable<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if let [Value::Null, ..] = self.0.as_slice() {
            self.0.next();
            return Ok(None);
        }
        read(self).map(Some)
    }
}
