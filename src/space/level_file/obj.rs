//! Wavefront OBJ.

use glam::{DVec3, Vec3};

use super::mesh::{LevelFault, Mesh, no_such_node, text_of};

/// A file with all but its geometry taken out.
#[derive(Default)]
struct Outline {
    /// Only `v` and the vertex numbers of `f` are left, so nothing else can be wrong. Lines keep their numbers.
    geometry: String,
    /// These are each object's name, after the number of faces that come before it.
    objects: Vec<(usize, String)>,
    /// Likewise for groups, which some tools write in place of objects.
    groups: Vec<(usize, String)>,
}

impl Outline {
    fn of(text: &str) -> Result<Self, LevelFault> {
        let (mut outline, mut statement, mut faces) = (Self::default(), String::new(), 0);
        for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
            let line = line.split('#').next().unwrap_or_default().trim_end();
            statement.push_str(line.trim_end_matches('\\'));
            statement.push(' ');
            if !line.ends_with('\\') {
                let refuse = |cause: &str| LevelFault { line: Some(number), cause: cause.into() };
                outline.add(&statement, &mut faces).map_err(refuse)?;
                statement.clear();
            }
            outline.geometry.push('\n');
        }
        Ok(outline)
    }

    fn add(&mut self, statement: &str, faces: &mut usize) -> Result<(), &'static str> {
        let words = || statement.split_whitespace().map(|word| word.split('/').next().unwrap_or_default());
        let name = || statement.trim()[1..].trim().to_owned();
        let is_endless = |word: &str| word.parse::<f32>().is_ok_and(|number| !number.is_finite());
        let mut keep = |count| self.geometry.extend(words().take(count).flat_map(|word| [word, " "]));
        match statement.split_whitespace().next() {
            Some("v") if words().take(4).any(is_endless) => return Err("a vertex must be finite"),
            Some("v") => keep(4),
            Some("f") => {
                keep(usize::MAX);
                *faces += usize::from(words().count() > 3);
            }
            Some("o") => self.objects.push((*faces, name())),
            Some("g") => self.groups.push((*faces, name())),
            Some("surf") => return Err("`surf` is a curved surface; export it as polygons"),
            _ => {}
        }
        Ok(())
    }
}

/// With a `node`, only the object or group of that name is read.
pub(super) fn read_obj(bytes: &[u8], node: Option<&str>) -> Result<Mesh, LevelFault> {
    let Outline { geometry, objects, groups } = Outline::of(&text_of(bytes))?;
    let has = |parts: &[(usize, String)], node: &str| parts.iter().any(|(_, name)| name == node);
    let parts = match node {
        None if objects.is_empty() => groups,
        None => objects,
        Some(node) if has(&objects, node) => objects,
        Some(node) if has(&groups, node) => {
            // A group ends with its object.
            let mut parts: Vec<_> = objects.into_iter().chain(groups).collect();
            parts.sort_by_key(|(first_face, _)| *first_face);
            parts
        }
        Some(node) => {
            return Err(no_such_node(node, objects.iter().chain(&groups).map(|(_, name)| name.as_str())));
        }
    };
    let tobj::Mesh { positions, indices, face_arities, .. } = parse(&geometry)?;
    let mut mesh =
        Mesh { vertices: positions.chunks_exact(3).map(Vec3::from_slice).collect(), ..Mesh::default() };
    let mut indices = indices.as_slice();
    // With no sizes, all the faces are triangles.
    for (number, size) in face_arities.into_iter().chain(std::iter::repeat(3)).enumerate() {
        let Some(face) = indices.split_off(..size as usize) else { break };
        let begun = &parts[..parts.partition_point(|(first_face, _)| *first_face <= number)];
        let name = begun.last().map_or("", |(_, name)| name);
        if node.is_none_or(|node| node == name) {
            mesh.begin_part(name);
            add_face(&mut mesh, face);
        }
    }
    Ok(mesh)
}

fn parse(geometry: &str) -> Result<tobj::Mesh, LevelFault> {
    let mut left = geometry.as_bytes();
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    match tobj::load_obj_buf(&mut left, &options, |_| Ok(Default::default())) {
        // With no names left in the text, it is all one model.
        Ok((mut models, _)) => Ok(models.pop().map(|model| model.mesh).unwrap_or_default()),
        Err(tobj::LoadError::FaceVertexOutOfBounds) => Err(LevelFault {
            line: line_with_lost_vertex(geometry),
            cause: "a face uses a vertex that the file does not have".into(),
        }),
        Err(error) => Err(LevelFault {
            line: Some(geometry[..geometry.len() - left.len()].lines().count()),
            cause: format!("this is not OBJ: {error}"),
        }),
    }
}

/// tobj finds this fault only at the end of an object.
fn line_with_lost_vertex(geometry: &str) -> Option<usize> {
    let is_vertex = |line: &str| line.starts_with('v');
    let (all, mut so_far) = (geometry.lines().filter(|line| is_vertex(line)).count() as i64, 0);
    let has_lost_vertex = |line: &str| {
        so_far += i64::from(is_vertex(line));
        let mut numbers = line.split_whitespace().filter_map(|word| word.parse::<i64>().ok());
        !is_vertex(line) && numbers.any(|number| number == 0 || !(-so_far..=all).contains(&number))
    };
    geometry.lines().position(has_lost_vertex).map(|index| index + 1)
}

/// A face may be concave, so a fan would not do.
fn add_face(mesh: &mut Mesh, face: &[u32]) {
    if let [a, b, c] = *face {
        return mesh.triangles.push([a, b, c]);
    }
    let corners: Vec<_> = face.iter().map(|&index| mesh.vertices[index as usize].as_dvec3()).collect();
    let fan = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0]));
    let Some(normal) = fan.sum::<DVec3>().try_normalize() else { return };
    let (across, along) = normal.any_orthonormal_pair();
    let flat = corners.iter().map(|&corner| [across, along].map(|axis| axis.dot(corner - corners[0])));
    let mut cut = Vec::<usize>::new();
    earcut::Earcut::new().earcut(flat, &[], &mut cut);
    for &[a, b, c] in cut.as_chunks().0 {
        let faces_same_way = (corners[b] - corners[a]).cross(corners[c] - corners[a]).dot(normal) >= 0.0;
        mesh.triangles.push(if faces_same_way { [a, b, c] } else { [a, c, b] }.map(|corner| face[corner]));
    }
}
