/// Something that few agents have. It is its default, and takes no room, until it is changed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rare<T>(Option<Box<T>>);

impl<T: Default> Rare<T> {
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.0.as_deref()
    }

    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.0.as_deref_mut()
    }

    pub fn make_mut(&mut self) -> &mut T {
        self.0.get_or_insert_default()
    }

    /// Returns one of its lists.
    #[inline]
    pub fn list<I>(&self, field: impl FnOnce(&T) -> &Vec<I>) -> &[I] {
        self.get().map_or(&[], |contents| field(contents))
    }
}

impl<T: Default + PartialEq> Rare<T> {
    /// It takes room only if the change leaves it different from its default.
    pub fn change<R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut fresh = T::default();
        let result = change(self.0.as_deref_mut().unwrap_or(&mut fresh));
        if self.unless_default().is_none() {
            *self = fresh.into();
        }
        result
    }

    /// One that has been changed back is the same as one that never was.
    pub fn unless_default(&self) -> Option<&T> {
        self.get().filter(|contents| **contents != T::default())
    }
}

impl<T: Default + PartialEq> From<T> for Rare<T> {
    fn from(contents: T) -> Self {
        Self((contents != T::default()).then(|| Box::new(contents)))
    }
}
