//! Finds a file that holds a navigation mesh along with the scenery that it was made from.

use glam::Vec3;

use super::Level;
use super::face::Face;
use super::level::NamedMesh;
use super::surface::{CRACK, Surface};

/// How far the edge of one tile may reach over the next, in metres.
const SEAM: f64 = 0.1;

impl Level {
    /// Everything in a `baked` level is ground, so a mesh that stands on another would be walked through.
    pub(super) fn check_baked_meshes(&self) -> Result<(), String> {
        if self.parts.len() < 2 {
            return Ok(());
        }
        let name_of = |triangle: usize| {
            let part = self.parts.partition_point(|part| part.first_triangle <= triangle);
            &self.parts[part.saturating_sub(1)].name
        };
        let (numbers, faces): (Vec<_>, Vec<_>) = self
            .corners()
            .enumerate()
            .filter_map(|(number, corners)| Some((number, Face::new(corners)?)))
            .unzip();
        let surface = Surface::of_faces(faces);
        for (number, [a, b, c]) in self.corners().enumerate() {
            // A wall meets a floor only along its lower side.
            let points = [
                ((a + b + c) / 3.0, CRACK),
                (a.midpoint(b), SEAM),
                (b.midpoint(c), SEAM),
                (c.midpoint(a), SEAM),
            ];
            let other_at = |(point, depth): (Vec3, f64)| {
                let (place, height) = (point.truncate().as_dvec2(), f64::from(point.z));
                surface.faces_over(place).find_map(|(index, face)| {
                    let is_on_it = face.least_depth(place) > depth
                        && (face.height_at(place) - height).abs() <= self.climb.into();
                    Some(name_of(numbers[index])).filter(|&other| is_on_it && other != name_of(number))
                })
            };
            if let Some(other) = points.into_iter().find_map(other_at) {
                return Err(format!(
                    "the level is `baked`, and its meshes `{}` and `{other}` overlap; say which `node` is the navigation \
                     mesh: {}",
                    name_of(number),
                    NamedMesh::list(self.parts.iter().map(|part| part.name.as_str())),
                ));
            }
        }
        Ok(())
    }
}
