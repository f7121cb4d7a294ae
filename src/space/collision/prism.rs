//! The pieces of a wall or a polygon that stands between two heights in a volume.

use glam::{Vec2, Vec3};
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::obstacle::Obstacle;
use super::piece::Piece;
use crate::space::Heights;

/// Returns triangles that fill a polygon. A side that crosses another is left out.
fn filling(polygon: &Obstacle, points: &[Vec3]) -> Vec<[Vec2; 3]> {
    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let corners: Vec<_> =
        points.iter().filter_map(|it| mesh.insert(Point2::new(it.x.into(), it.y.into())).ok()).collect();
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)).filter(|(from, to)| from != to) {
        mesh.try_add_constraint(from, to);
    }
    let triangles =
        mesh.inner_faces().map(|face| face.positions().map(|it| Vec2::new(it.x as f32, it.y as f32)));
    triangles.filter(|corners| polygon.fills(corners.iter().map(|it| it.as_dvec2() / 3.0).sum())).collect()
}

impl Obstacle {
    pub(super) fn prism(&self, edges: Vec<Piece>, Heights { low, high }: Heights) -> Vec<Piece> {
        let panel = |edge| match edge {
            Piece::Edge { from, to } => {
                Piece::Panel { ends: [from.as_vec2(), to.as_vec2()], heights: [low, high] }
            }
            other => other,
        };
        let triangles = if let Self::Polygon { points } = self { filling(self, points) } else { Vec::new() };
        let levels = [low, high].into_iter().filter(|height| height.is_finite());
        let lids =
            levels.flat_map(|height| triangles.iter().map(move |&corners| Piece::Lid { corners, height }));
        edges.into_iter().map(panel).chain(lids).collect()
    }
}
