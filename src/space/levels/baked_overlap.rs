//! Finds a file that holds a navigation mesh along with the scenery that it was made from.

use glam::{DVec3, Vec3};

use super::face::Face;
use super::level::NamedMesh;
use super::surface::{CRACK, Surface};
use crate::space::Level;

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
        let meshes_at = |point: DVec3| {
            let (place, numbers) = (point.truncate(), &numbers);
            let is_level = move |face: &Face| (face.height_at(place) - point.z).abs() <= self.climb.into();
            surface
                .faces_over(place)
                .filter(move |(_, face)| is_level(face))
                .map(|(index, _)| name_of(numbers[index]))
        };
        for (number, [a, b, c]) in self.corners().enumerate() {
            // A wall meets a floor only along its lower side.
            let points = [
                ((a + b + c) / 3.0, CRACK),
                (a.midpoint(b), SEAM),
                (b.midpoint(c), SEAM),
                (c.midpoint(a), SEAM),
            ];
            // The sides between a mesh's own faces are no seams, so the mesh is asked as a whole.
            let other_at = |(point, depth): (Vec3, f64)| {
                let mut others = meshes_at(point.as_dvec3()).filter(|&other| other != name_of(number));
                others.find(|&other| {
                    let around = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
                    let around = around.map(|(x, y)| point.as_dvec3() + DVec3::new(x, y, 0.0) * depth);
                    around.into_iter().all(|near| meshes_at(near).any(|name| name == other))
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
