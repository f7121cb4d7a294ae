use super::Place;

/// A value, with its key and where the key is written.
#[derive(Clone, Debug)]
pub(crate) struct Keyed<T> {
    pub key: String,
    pub place: Place,
    pub value: T,
}

/// A name that must be found somewhere.
pub(crate) type Name = Keyed<()>;
