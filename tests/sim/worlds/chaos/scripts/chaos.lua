-- Every event calls random functions with random arguments. The build makes signatures.lua from
-- the annotations, so a new function or event joins by itself.

local signatures, random, calls = require "signatures", math.random, {}

for owner, name, list in signatures:gmatch("function (%a+):([%a_]+)%((.-)%)") do
  local call = { owner = owner, name = name }
  for parameter in list:gmatch("%a+") do call[#call + 1] = parameter end
  calls[#calls + 1] = call
end

local function any(...) return (select(random(select("#", ...)), ...)) end

-- Sometimes one that it has kept, which may have gone since.
local function entity(kind)
  local known, all = instance.state, instance:near(10, 10, 40, kind)
  if #all == 0 or random(6) == 1 then return known[random(8)] end
  local found = all[random(#all)]
  if random(9) == 1 then known[random(8)] = found end
  return found
end

local function argument(name)
  if random(25) == 1 then
    return any(nil, true, -1, 0, 0.5, 0 / 0, 1 << 31, math.maxinteger, math.mininteger, -524288,
      524287, 100000000, "", "\xff", ("x"):rep(600), {}, print, instance, entity())
  end
  if name == "x" or name == "y" then return random(random(70)) - 2 end
  if name == "other" or name == "source" or name == "target" then return entity() end
  if name == "callback" then return act end
  if name == "choices" then return { { "a", act }, { "b" } } end
  if name == "type" then return any("potion", "sword", "gem") end
  if name == "creature" then return any("wolf", "rat", "merchant") end
  if name == "spell" then return any("zap", "bite") end
  if name == "map" then return any("town", "field", "crypt", "vault") end
  if name == "kind" then return any("player", "creature", "item") end
  if name == "door" then return "gate" end
  if name == "number" then return random(32, 50) end
  if name == "value" or name == "data" then return any(nil, 1, "v") end
  if name == "points" then return any(1, 4, 200) end
  return random(3)
end

function act(...)
  for _ = 1, random(0, 3) do
    local call, arguments = calls[random(#calls)], {}
    for i, name in ipairs(call) do arguments[i] = argument(name) end
    local kind = (call.owner == "player" or call.owner == "creature") and call.owner or nil
    local self = call.owner == "instance" and instance or any(entity(kind), (...))
    if type(self) == "userdata" then
      pcall(self[call.name], self, table.unpack(arguments, 1, #call))
    end
  end
  if random(6) == 1 then worldring.on_outcome(act) end
  if random(40) == 1 then error("on purpose") end
  return random(20) > 1
end

-- These two come so often that they would crowd out the rest.
local function seldom(...)
  if random(8) == 1 then return act(...) end
end
local frequent = { position_changed = true, creature_think = true }

for event in signatures:gmatch('| "([%a_]+)"') do
  pcall(worldring.on, event, frequent[event] and seldom or act)
end
worldring.on("message", "act", act)
worldring.on("item_use", "gem", act)
worldring.on("interact", "merchant", act)
worldring.on("interact", "wolf", act)
