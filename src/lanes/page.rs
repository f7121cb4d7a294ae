//! Room for one value in each lane. Pages are shared until they are written to, and then used again.

use std::cell::RefCell;
use std::rc::Rc;
use std::thread::LocalKey;

use glam::Vec3;

use super::mask::{CHUNK, CHUNKS};

/// Spare pages of one type that a thread keeps.
const MOST_SPARE: usize = 128;

#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Chunks<T: Lane>(pub(super) [T::Chunk; CHUNKS]);

pub(crate) type Pool<T> = RefCell<Vec<Rc<Chunks<T>>>>;

/// What a lane can hold.
pub(crate) trait Lane: Copy + Default + 'static {
    type Chunk: Copy + Default;

    fn get(chunk: &Self::Chunk, at: usize) -> Self;
    fn set(chunk: &mut Self::Chunk, at: usize, value: Self);
    fn pool() -> &'static LocalKey<Pool<Self>>;

    /// `first` if `choice` is -1, and `second` if it is 0.
    fn choose(choice: i32, first: Self, second: Self) -> Self;
}

/// Lets lanes hold these types, whole and side by side. Each comes with its [`Lane::choose`].
macro_rules! plain_lanes {
    ($($plain:ty: $choose:expr),*) => {$(
        impl $crate::lanes::Lane for $plain {
            type Chunk = [Self; $crate::lanes::CHUNK];

            #[inline(always)]
            fn get(chunk: &Self::Chunk, at: usize) -> Self {
                chunk[at]
            }

            #[inline(always)]
            fn set(chunk: &mut Self::Chunk, at: usize, value: Self) {
                chunk[at] = value;
            }

            #[inline(always)]
            fn choose(choice: i32, first: Self, second: Self) -> Self {
                let choose: fn(i32, Self, Self) -> Self = $choose;
                choose(choice, first, second)
            }

            #[inline]
            fn pool() -> &'static std::thread::LocalKey<$crate::lanes::Pool<Self>> {
                thread_local!(static POOL: $crate::lanes::Pool<$plain> = const { std::cell::RefCell::new(Vec::new()) });
                &POOL
            }
        }
    )*};
}

pub(crate) use plain_lanes;

plain_lanes!(
    u32: |choice, first, second| first & choice.cast_unsigned() | second & !choice.cast_unsigned(),
    f32: |choice, first, second| f32::from_bits(u32::choose(choice, first.to_bits(), second.to_bits())),
    f64: |choice, first, second| {
        let bits = i64::from(choice).cast_unsigned();
        f64::from_bits(first.to_bits() & bits | second.to_bits() & !bits)
    }
);

/// A chunk has all its x, then all its y, then all its z.
impl Lane for Vec3 {
    type Chunk = [[f32; CHUNK]; 3];

    #[inline(always)]
    fn get([x, y, z]: &Self::Chunk, at: usize) -> Self {
        Self::new(x[at], y[at], z[at])
    }

    #[inline(always)]
    fn set([x, y, z]: &mut Self::Chunk, at: usize, value: Self) {
        (x[at], y[at], z[at]) = (value.x, value.y, value.z);
    }

    #[inline(always)]
    fn choose(choice: i32, first: Self, second: Self) -> Self {
        let axis = |first, second| f32::choose(choice, first, second);
        Self::new(axis(first.x, second.x), axis(first.y, second.y), axis(first.z, second.z))
    }

    #[inline]
    fn pool() -> &'static LocalKey<Pool<Self>> {
        thread_local!(static POOL: Pool<Vec3> = const { RefCell::new(Vec::new()) });
        &POOL
    }
}

impl<T: Lane> Chunks<T> {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        T::get(&self.0[lane / CHUNK % CHUNKS], lane % CHUNK)
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: T) {
        T::set(&mut self.0[lane / CHUNK % CHUNKS], lane % CHUNK, value);
    }
}

/// A lane that has not been set holds whatever the page was last used for.
#[derive(Clone)]
pub(crate) struct Page<T: Lane>(Rc<Chunks<T>>);

impl<T: Lane> Default for Page<T> {
    #[inline]
    fn default() -> Self {
        T::pool().try_with(|pool| pool.borrow_mut().pop()).ok().flatten().map_or_else(Self::allocate, Self)
    }
}

impl<T: Lane> Page<T> {
    #[cold]
    #[inline(never)]
    fn allocate() -> Self {
        Self(Rc::new(Chunks([T::Chunk::default(); CHUNKS])))
    }

    #[inline(always)]
    pub fn lanes_mut(&mut self) -> &mut Chunks<T> {
        if Rc::strong_count(&self.0) > 1 {
            self.unshare();
        }
        Rc::make_mut(&mut self.0)
    }

    #[inline(never)]
    fn unshare(&mut self) {
        let mut copy = Self::default();
        Rc::make_mut(&mut copy.0).0 = self.0.0;
        *self = copy;
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: T) {
        self.lanes_mut().set(lane, value);
    }
}

impl<T: Lane> std::ops::Deref for Page<T> {
    type Target = Chunks<T>;

    #[inline(always)]
    fn deref(&self) -> &Chunks<T> {
        &self.0
    }
}

impl<T: Lane> Drop for Page<T> {
    #[inline]
    fn drop(&mut self) {
        if Rc::strong_count(&self.0) == 1 {
            let keep = |pool: &Pool<T>| {
                let mut spare = pool.borrow_mut();
                if spare.len() < MOST_SPARE {
                    spare.push(self.0.clone());
                }
            };
            // A thread that is ending has no pool.
            T::pool().try_with(keep).ok();
        }
    }
}
