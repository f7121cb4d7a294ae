-- Makes a patch by which a brain runs from where a `wound` came from.

---@param rest number Seconds that it needs to recover.
---@param next string The state that it then goes to.
---@return table
return function(rest, next)
  return {
    on = {
      wound = function(me, _, from)
        me.target = typeof(from) == "vector" and from or nil
        return "hurt"
      end,
    },
    think = function(me) return me:is_in("hurt") and "hurt" end,
    states = { hurt = { brain = "coward", params = { rest = rest }, next = next } },
  }
end
