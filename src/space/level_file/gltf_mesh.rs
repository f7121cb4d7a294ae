//! Reads one glTF primitive's vertices and triangles, in the shape that its morph targets and its skin give it.

use glam::{Mat4, Vec3};
use gltf::Semantic;
use gltf::accessor::{Accessor, DataType, Item, Iter};
use gltf::mesh::{Mode, Primitive};

const MALFORMED: &str = "its mesh is malformed";
const MISSING: &str = "its mesh's data is missing, cut off or compressed";
/// This many items may be read for each triangle that a level may have. A small file can use one array very many times.
const ITEMS_PER_TRIANGLE: usize = 32;

pub(super) struct Shape {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

pub(super) struct ArrayReader<'a> {
    buffers: &'a [Vec<u8>],
    items_left: usize,
}

impl<'a> ArrayReader<'a> {
    pub fn new(buffers: &'a [Vec<u8>], most_triangles: usize) -> Self {
        Self { buffers, items_left: most_triangles.saturating_mul(ITEMS_PER_TRIANGLE) }
    }

    pub fn items<T: Item>(&mut self, accessor: Accessor) -> Result<Vec<T>, &'static str> {
        let stride = accessor.view().and_then(|view| view.stride()).unwrap_or(accessor.size());
        // The library asserts these.
        if accessor.count() == 0 || accessor.size() != size_of::<T>() || stride < accessor.size() {
            return Err(MALFORMED);
        }
        let count = accessor.count();
        let items = Iter::new(accessor, |buffer| self.buffers.get(buffer.index()).map(Vec::as_slice))
            .ok_or(MISSING)?;
        self.items_left = self.items_left.checked_sub(count).ok_or("it has too many vertices")?;
        Ok(items.take(count).collect())
    }

    /// Reads vectors of any type of number. Normalised integers are scaled to lie between -1 and 1.
    pub fn vectors<const SIZE: usize>(&mut self, accessor: Accessor) -> Result<Vec<[f32; SIZE]>, &'static str>
    where
        [i8; SIZE]: Item,
        [u8; SIZE]: Item,
        [i16; SIZE]: Item,
        [u16; SIZE]: Item,
        [f32; SIZE]: Item,
    {
        fn scaled<T: Into<f32>, const SIZE: usize>(
            items: Vec<[T; SIZE]>,
            greatest: Option<T>,
        ) -> Vec<[f32; SIZE]> {
            let greatest = greatest.map(Into::into);
            let scale = |number: f32| greatest.map_or(number, |greatest| (number / greatest).max(-1.0));
            items.into_iter().map(|item| item.map(|number| scale(number.into()))).collect()
        }
        let is_normalised = accessor.normalized();
        Ok(match accessor.data_type() {
            DataType::I8 => scaled(self.items(accessor)?, is_normalised.then_some(i8::MAX)),
            DataType::U8 => scaled(self.items(accessor)?, is_normalised.then_some(u8::MAX)),
            DataType::I16 => scaled(self.items(accessor)?, is_normalised.then_some(i16::MAX)),
            DataType::U16 => scaled(self.items(accessor)?, is_normalised.then_some(u16::MAX)),
            DataType::F32 => self.items(accessor)?,
            DataType::U32 => return Err(MALFORMED),
        })
    }

    fn indices(&mut self, accessor: Accessor) -> Result<Vec<u32>, &'static str> {
        match accessor.data_type() {
            DataType::U8 => Ok(self.items::<u8>(accessor)?.into_iter().map(Into::into).collect()),
            DataType::U16 => Ok(self.items::<u16>(accessor)?.into_iter().map(Into::into).collect()),
            DataType::U32 => self.items(accessor),
            _ => Err(MALFORMED),
        }
    }

    /// Returns `None` for points and lines, which nothing can stand on or meet. `weights` are those of its morph
    /// targets.
    pub fn shape(&mut self, primitive: &Primitive, weights: &[f32]) -> Result<Option<Shape>, &'static str> {
        let is_surface =
            matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let Some(positions) = primitive.get(&Semantic::Positions).filter(|_| is_surface) else {
            return Ok(None);
        };
        let mut vertices: Vec<_> = self.vectors::<3>(positions)?.into_iter().map(Vec3::from).collect();
        for (target, &weight) in primitive.morph_targets().zip(weights).filter(|(_, weight)| **weight != 0.0)
        {
            // An array with no data is all zeros.
            let Some(offsets) = target.positions().filter(|it| it.view().is_some() || it.sparse().is_some())
            else {
                continue;
            };
            let offsets = self.vectors::<3>(offsets)?;
            vertices
                .iter_mut()
                .zip(offsets)
                .for_each(|(vertex, offset)| *vertex += weight * Vec3::from(offset));
        }
        let count = vertices.len() as u32;
        let indices = primitive.indices().map_or_else(|| Ok((0..count).collect()), |it| self.indices(it))?;
        if indices.iter().any(|&index| index >= count) {
            return Err("its mesh uses a vertex that it does not have");
        }
        let threes = indices.array_windows();
        let triangles = match primitive.mode() {
            Mode::TriangleStrip => threes
                .enumerate()
                .map(|(number, &[a, b, c])| if number % 2 == 0 { [a, b, c] } else { [a, c, b] })
                .collect(),
            Mode::TriangleFan => threes.map(|&[_, b, c]| [indices[0], b, c]).collect(),
            _ => indices.as_chunks().0.to_vec(),
        };
        Ok(Some(Shape { vertices, triangles }))
    }

    /// Moves each vertex with its `joints`, each of which takes it from the mesh into the world.
    pub fn pose(
        &mut self,
        shape: &mut Shape,
        primitive: &Primitive,
        joints: &[Mat4],
    ) -> Result<(), &'static str> {
        let mut posed = vec![Vec3::ZERO; shape.vertices.len()];
        let mut handedness = 0.0;
        let set =
            |number| primitive.get(&Semantic::Joints(number)).zip(primitive.get(&Semantic::Weights(number)));
        for (numbers, weights) in (0..).map_while(set) {
            let (numbers, weights) = (self.vectors::<4>(numbers)?, self.vectors::<4>(weights)?);
            if numbers.len() != posed.len() || weights.len() != posed.len() {
                return Err(MALFORMED);
            }
            for (index, (numbers, weights)) in numbers.into_iter().zip(weights).enumerate() {
                for (number, weight) in numbers.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0)
                {
                    let joint = joints
                        .get(number as usize)
                        .ok_or("its mesh uses a joint that its skin does not have")?;
                    posed[index] += weight * joint.transform_point3(shape.vertices[index]);
                    handedness += weight * joint.determinant().signum();
                }
            }
        }
        shape.vertices = posed;
        if handedness < 0.0 {
            shape.triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        Ok(())
    }
}
