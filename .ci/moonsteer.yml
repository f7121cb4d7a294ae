# The script API's globals, for selene.
base: luau
globals:
  world:
    any: true
  host:
    any: true
  vector:
    any: true
  recipe:
    args: [{ type: any }]
  brain:
    args: [{ type: any }]
  patch:
    args: [{ type: string }, { type: any }]
  inherited:
    any: true
  param:
    args: [{ type: any }]
  blend:
    args: [{ type: any }]
  priority:
    args: [{ type: any }]
  budget:
    args: [{ type: any }]
  dither:
    args: [{ type: any }]
  length:
    args: [{ type: any }]
  direction:
    args: [{ type: any }]
  perpendicular:
    args: [{ type: any }]
  distance:
    args: [{ type: any }, { type: any }]
  dot:
    args: [{ type: any }, { type: any }]
  truncate:
    args: [{ type: any }, { type: any }]
  rotate:
    args: [{ type: any }, { type: any }]
  lerp:
    args: [{ type: any }, { type: any }, { type: any }]
  vec:
    args: [{ type: number }, { type: number }, { type: number, required: false }]
