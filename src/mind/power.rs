/// Something that scripts may do only if the game [allows](crate::Builder::allow) it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[non_exhaustive]
pub enum Power {
    /// `me:spawn` adds an agent.
    Spawn,
    /// `me:despawn` removes the script's own agent.
    Despawn,
    /// `me:become` changes its behaviour.
    Become,
    /// `me:push` knocks it back, past its vehicle's limits.
    Push,
}

impl Power {
    pub(crate) const ALL: [Self; 4] = [Self::Spawn, Self::Despawn, Self::Become, Self::Push];
}
