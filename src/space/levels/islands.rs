//! Which faces of the ground can be walked between, by a body of any size.

/// These are faces in groups, as a union-find forest.
#[derive(Debug, Default)]
pub(super) struct Islands {
    /// By face: another of its island with a lower index, or itself if it is the first.
    earlier: Vec<u32>,
}

impl Islands {
    /// `joins` are pairs of faces that meet.
    pub fn new(faces: usize, joins: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let mut islands = Self { earlier: (0..faces as u32).collect() };
        for pair in joins {
            let [a, b] = pair.map(|face| islands.first_of(face));
            islands.earlier[a.max(b) as usize] = a.min(b);
        }
        for face in 0..faces {
            islands.earlier[face] = islands.earlier[islands.earlier[face] as usize];
        }
        islands
    }

    fn first_of(&mut self, mut face: u32) -> u32 {
        while self.earlier[face as usize] != face {
            // Halving the path keeps later searches short.
            self.earlier[face as usize] = self.earlier[self.earlier[face as usize] as usize];
            face = self.earlier[face as usize];
        }
        face
    }

    pub fn are_joined(&self, a: u32, b: u32) -> bool {
        self.earlier[a as usize] == self.earlier[b as usize]
    }
}
