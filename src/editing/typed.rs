//! Values as people type them into a box, and as they are shown there.

use glam::Vec3;

use crate::agents::Value;
use crate::motion::is_sane;

/// Weights and a vehicle's numbers are 32-bit, and would otherwise show their rounding.
pub(crate) fn as_written(number: f64) -> f64 {
    let short = number as f32;
    if f64::from(short) == number && number.fract() != 0.0 {
        short.to_string().parse().unwrap_or(number)
    } else {
        number
    }
}

/// As a file would write it, which [`read_typed`] reads back.
pub(crate) fn show_value(value: &Value) -> String {
    match *value {
        Value::Number(number) if number.is_finite() && number.abs() >= 1e15 => format!("{number:e}"),
        Value::Number(number) => as_written(number).to_string(),
        _ => value.to_string(),
    }
}

fn number(text: &str) -> Option<f64> {
    let text = text.trim().replace('−', "-").replace('∞', "inf");
    text.parse::<f64>().ok().filter(|number| *number == f64::INFINITY || (*number as f32).is_finite())
}

fn vector(text: &str) -> Option<Vec3> {
    let inside = text.strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']'])).unwrap_or(text);
    let vector = match inside.split(',').map(number).collect::<Option<Vec<_>>>()?[..] {
        [x, y] => [x, y, 0.0],
        [x, y, z] => [x, y, z],
        _ => return None,
    };
    Some(Vec3::from(vector.map(|part| part as f32))).filter(|&vector| is_sane(vector))
}

/// With `like`, it must be of that one's kind, and text needs no quotes.
pub(crate) fn read_typed(typed: &str, like: Option<&Value>) -> Result<Value, String> {
    let text = typed.trim();
    let (flag, quoted) = (text.parse::<bool>().ok(), ron::from_str::<String>(text).ok());
    let (read, wanted) = match like {
        Some(Value::Text(_)) => return Ok(typed.into()),
        Some(Value::Bool(_)) => (flag.map(Value::from), "true or false"),
        Some(Value::Vector(_)) => (vector(text).map(Value::from), "two or three numbers, such as (1, 2)"),
        Some(_) => (number(text).map(Value::from), "a number, such as 1.5"),
        None => {
            let plain = number(text).map(Value::from).or(flag.map(Value::from)).or(quoted.map(Value::from));
            let in_brackets = || vector(text).filter(|_| text.starts_with('(')).map(Value::from);
            (
                plain.or_else(in_brackets),
                "a number, true, false, \"text\" in quotes or a vector such as (1, 2)",
            )
        }
    };
    read.ok_or_else(|| format!("it takes {wanted}, not `{text}`"))
}
