//! Converts our values to and from the driver's.

use std::error::Error;

use bytes::BytesMut;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use crate::error::{Result, StoreError};
use crate::sql::{Cells, OwnedValue, Value};

type BoxError = Box<dyn Error + Sync + Send>;

pub(super) fn sql_type(value: &OwnedValue) -> Type {
    match value {
        OwnedValue::Null => Type::UNKNOWN,
        OwnedValue::Int(_) => Type::INT8,
        OwnedValue::Real(_) => Type::FLOAT8,
        OwnedValue::Text(_) => Type::TEXT,
        OwnedValue::Blob(_) => Type::BYTEA,
        OwnedValue::Ints(_) => Type::INT8_ARRAY,
    }
}

impl Cells for tokio_postgres::Row {
    fn cell(&self, index: usize) -> Result<Value<'_>> {
        self.try_get(index).map_err(|_| StoreError::Damaged("a column"))
    }
}

impl ToSql for OwnedValue {
    fn to_sql(&self, sql_type: &Type, out: &mut BytesMut) -> Result<IsNull, BoxError> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Int(number) => number.to_sql(sql_type, out),
            Self::Real(number) => number.to_sql(sql_type, out),
            Self::Text(text) => text.to_sql(sql_type, out),
            Self::Blob(bytes) => bytes.to_sql(sql_type, out),
            Self::Ints(ids) => ids.to_sql(sql_type, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(sql_type: &Type, raw: &'a [u8]) -> Result<Self, BoxError> {
        Ok(match *sql_type {
            Type::INT8 => Self::Int(i64::from_sql(sql_type, raw)?),
            Type::INT4 => Self::Int(i32::from_sql(sql_type, raw)?.into()),
            Type::FLOAT8 => Self::Real(f64::from_sql(sql_type, raw)?),
            Type::TEXT => Self::Text(str::from_utf8(raw)?),
            Type::BYTEA => Self::Blob(raw),
            _ => return Err(format!("a column has the type {sql_type}").into()),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, BoxError> {
        Ok(Self::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}
