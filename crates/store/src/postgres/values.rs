//! Our values, to and from the driver's.

use std::error::Error;

use bytes::BytesMut;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use crate::sql::{OwnedValue, Value};

type Fault = Box<dyn Error + Sync + Send>;

#[derive(Debug)]
pub(super) struct Param(OwnedValue);

impl Param {
    pub(super) fn of(value: &Value<'_>) -> Self {
        Self(OwnedValue::from(*value))
    }

    pub(super) fn sql_type(&self) -> Type {
        match self.0 {
            OwnedValue::Null => Type::UNKNOWN,
            OwnedValue::Int(_) => Type::INT8,
            OwnedValue::Real(_) => Type::FLOAT8,
            OwnedValue::Text(_) => Type::TEXT,
            OwnedValue::Blob(_) => Type::BYTEA,
        }
    }
}

impl ToSql for Param {
    fn to_sql(&self, sql_type: &Type, out: &mut BytesMut) -> Result<IsNull, Fault> {
        match &self.0 {
            OwnedValue::Null => Ok(IsNull::Yes),
            OwnedValue::Int(number) => number.to_sql(sql_type, out),
            OwnedValue::Real(number) => number.to_sql(sql_type, out),
            OwnedValue::Text(text) => text.to_sql(sql_type, out),
            OwnedValue::Blob(bytes) => bytes.to_sql(sql_type, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(sql_type: &Type, raw: &'a [u8]) -> Result<Self, Fault> {
        Ok(match *sql_type {
            Type::INT8 => Self::Int(i64::from_sql(sql_type, raw)?),
            Type::INT4 => Self::Int(i32::from_sql(sql_type, raw)?.into()),
            Type::FLOAT8 => Self::Real(f64::from_sql(sql_type, raw)?),
            Type::TEXT => Self::Text(str::from_utf8(raw)?),
            Type::BYTEA => Self::Blob(raw),
            _ => return Err(format!("a column has the type {sql_type}").into()),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Fault> {
        Ok(Self::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}
