//! Puts each mesh of a glTF scene where its node, its instances or its skin say.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::{Mat4, Quat, Vec3};
use gltf::{Node, Semantic, Skin};

use super::gltf_document::{Document, INSTANCING};
use super::gltf_mesh::{ArrayReader, Shape};
use super::mesh::{LevelFault, Mesh, Neighbour, no_such_node};

/// A scene may visit this many nodes. Its tree may hold a loop, or use one branch very many times.
const MOST_NODES: usize = 1_000_000;

/// With a `node`, only the nodes of that name and those under them are read.
pub(super) fn read_gltf(
    bytes: &[u8],
    node: Option<&str>,
    neighbour: Neighbour,
    most_triangles: usize,
) -> Result<Mesh, LevelFault> {
    let read = || {
        let Document { gltf, buffers } = Document::open(bytes, neighbour)?;
        let arrays = ArrayReader::new(&buffers, most_triangles);
        let parents = parent_transforms(&gltf);
        Gatherer { gltf: &gltf, arrays, parents, mesh: Mesh::default(), most_triangles }.gather(node)
    };
    // The library may overflow on absurd offsets.
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err("a mesh in it is malformed".into()))
}

fn name_of(node: &Node) -> String {
    node.name().map_or_else(|| format!("node {}", node.index()), Into::into)
}

fn local_transform(node: &Node) -> Mat4 {
    Mat4::from_cols_array_2d(&node.transform().matrix())
}

/// Returns the nodes that are no other's child.
fn roots(gltf: &gltf::Document) -> Vec<Node<'_>> {
    let mut is_child = vec![false; gltf.nodes().len()];
    gltf.nodes().flat_map(|node| node.children()).for_each(|child| is_child[child.index()] = true);
    gltf.nodes().filter(|node| !is_child[node.index()]).collect()
}

/// Returns, for each node, the transform from its parent into the world.
fn parent_transforms(gltf: &gltf::Document) -> Vec<Mat4> {
    let mut transforms = vec![None; gltf.nodes().len()];
    let mut waiting: Vec<_> = roots(gltf).into_iter().map(|root| (root, Mat4::IDENTITY)).collect();
    while let Some((node, outer)) = waiting.pop() {
        if transforms[node.index()].replace(outer).is_none() {
            waiting.extend(node.children().map(|child| (child, outer * local_transform(&node))));
        }
    }
    transforms.into_iter().map(Option::unwrap_or_default).collect()
}

struct Gatherer<'a> {
    gltf: &'a gltf::Document,
    arrays: ArrayReader<'a>,
    parents: Vec<Mat4>,
    mesh: Mesh,
    most_triangles: usize,
}

impl<'a> Gatherer<'a> {
    /// Returns the nodes to begin from, each with the transform that it is under.
    fn first_nodes(&self, name: Option<&str>) -> Result<Vec<(Node<'a>, Mat4)>, LevelFault> {
        let Some(name) = name else {
            let scene = self
                .gltf
                .default_scene()
                .into_iter()
                .chain(self.gltf.scenes())
                .find(|it| it.nodes().len() > 0);
            let nodes = scene.map_or_else(|| roots(self.gltf), |scene| scene.nodes().collect());
            return Ok(nodes.into_iter().map(|node| (node, Mat4::IDENTITY)).collect());
        };
        let named = self.gltf.nodes().filter(|node| name_of(node) == name);
        let named: Vec<_> = named.map(|node| (node.clone(), self.parents[node.index()])).collect();
        if named.is_empty() {
            let names: Vec<_> = self.gltf.nodes().map(|node| name_of(&node)).collect();
            return Err(no_such_node(name, names.iter().map(String::as_str)));
        }
        Ok(named)
    }

    fn gather(mut self, name: Option<&str>) -> Result<Mesh, LevelFault> {
        let mut waiting = self.first_nodes(name)?;
        let mut found = waiting.len();
        while let Some((node, outer)) = waiting.pop() {
            let transform = outer * local_transform(&node);
            self.add_node(&node, transform)
                .map_err(|cause| format!("the node `{}`: {cause}", name_of(&node)))?;
            found += node.children().len() + node.mesh().map_or(0, |mesh| mesh.primitives().len());
            if found > MOST_NODES {
                return Err(format!("its nodes form a loop, or are over the limit of {MOST_NODES}").into());
            }
            waiting.extend(node.children().map(|child| (child, transform)));
        }
        Ok(self.mesh)
    }

    fn add_node(&mut self, node: &Node, transform: Mat4) -> Result<(), String> {
        let Some(mesh) = node.mesh() else { return Ok(()) };
        self.mesh.begin_part(&name_of(node));
        let weights = node.weights().or(mesh.weights()).unwrap_or_default();
        let joints = node.skin().map(|skin| self.joints(&skin)).transpose()?;
        let instances = self.instances(node)?;
        for primitive in mesh.primitives() {
            let Some(mut shape) = self.arrays.shape(&primitive, weights)? else { continue };
            match joints.as_ref().filter(|_| primitive.get(&Semantic::Joints(0)).is_some()) {
                // A skin alone says where its mesh is.
                Some(joints) => {
                    self.arrays.pose(&mut shape, &primitive, joints)?;
                    self.add_shape(&shape, Mat4::IDENTITY)?;
                }
                None => {
                    instances.iter().try_for_each(|&instance| self.add_shape(&shape, transform * instance))?
                }
            }
        }
        Ok(())
    }

    /// Returns, for each joint, the transform from the mesh into the world.
    fn joints(&mut self, skin: &Skin) -> Result<Vec<Mat4>, String> {
        let bindings =
            skin.inverse_bind_matrices().map(|it| self.arrays.items::<[[f32; 4]; 4]>(it)).transpose()?;
        let bindings =
            bindings.iter().flatten().map(Mat4::from_cols_array_2d).chain(std::iter::repeat(Mat4::IDENTITY));
        let place =
            |(joint, binding): (Node, Mat4)| self.parents[joint.index()] * local_transform(&joint) * binding;
        Ok(skin.joints().zip(bindings).map(place).collect())
    }

    /// Returns where each copy of a node's mesh is, in the node.
    fn instances(&mut self, node: &Node) -> Result<Vec<Mat4>, String> {
        let Some(instancing) = node.extension_value(INSTANCING) else { return Ok(vec![Mat4::IDENTITY]) };
        let broken = || format!("its `{INSTANCING}` is malformed");
        let attributes = instancing["attributes"].as_object().ok_or_else(broken)?;
        let gltf = self.gltf;
        let accessor = |number: &gltf::json::Value| gltf.accessors().nth(number.as_u64()?.try_into().ok()?);
        let named = |name| attributes.get(name).map(|number| accessor(number).ok_or_else(broken)).transpose();
        let translations =
            named("TRANSLATION")?.map(|it| self.arrays.vectors::<3>(it)).transpose()?.unwrap_or_default();
        let rotations =
            named("ROTATION")?.map(|it| self.arrays.vectors::<4>(it)).transpose()?.unwrap_or_default();
        let scales = named("SCALE")?.map(|it| self.arrays.vectors::<3>(it)).transpose()?.unwrap_or_default();
        let instance = |index: usize| {
            Mat4::from_scale_rotation_translation(
                scales.get(index).map_or(Vec3::ONE, |&scale| scale.into()),
                rotations.get(index).map_or(Quat::IDENTITY, |&turn| Quat::from_array(turn).normalize()),
                translations.get(index).map_or(Vec3::ZERO, |&offset| offset.into()),
            )
        };
        Ok((0..translations.len().max(rotations.len()).max(scales.len()).max(1)).map(instance).collect())
    }

    fn add_shape(&mut self, shape: &Shape, transform: Mat4) -> Result<(), String> {
        let Mesh { vertices, triangles, .. } = &mut self.mesh;
        let most = self.most_triangles;
        if triangles.len() + shape.triangles.len() > most
            || vertices.len() + shape.vertices.len() > most.saturating_mul(3)
        {
            return Err(format!("the level is over the limit of {most} triangles"));
        }
        let first = vertices.len() as u32;
        let is_mirrored = transform.determinant() < 0.0;
        vertices.extend(shape.vertices.iter().map(|&vertex| transform.transform_point3(vertex)));
        let placed = |&[a, b, c]: &[u32; 3]| {
            if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|index| first + index)
        };
        triangles.extend(shape.triangles.iter().map(placed));
        Ok(())
    }
}
