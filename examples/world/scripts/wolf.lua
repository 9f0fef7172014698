-- The server makes a wolf wander, chase and bite, from its entry in world.json. This adds the rest.

local HOWL_TILES = 8
local FLIGHT_TILES = 4

-- Only a wolf's own zone knows whether it is fighting already, and a signal is handled there.
local function howl(wolf, enemy)
  for _, other in ipairs(wolf:near(HOWL_TILES, "creature")) do
    if other.type == "wolf" then other:signal("howl", enemy) end
  end
end

worldring.on("signal", "howl", function(wolf, enemy)
  if not wolf.target then wolf:attack(enemy) end
end)

local function flee(wolf, enemy)
  local x = wolf.x + (wolf.x < enemy.x and -FLIGHT_TILES or FLIGHT_TILES)
  local y = wolf.y + (wolf.y < enemy.y and -FLIGHT_TILES or FLIGHT_TILES)
  if not instance:blocked(x, y) then wolf:move_to(x, y) end
end

-- Runs every think_seconds for each wolf that a player can see, so the usual case returns first.
worldring.on("creature_think", "wolf", function(wolf)
  local enemy = wolf.target
  if not enemy then return end

  -- Globals are read-only. What one wolf remembers goes in its state, which lasts as long as it does.
  local state, health_left = wolf.state, wolf.health / wolf.health_max
  if health_left < 1 and not state.howled then
    state.howled = true
    howl(wolf, enemy)
  elseif health_left <= 0.25 and not state.fled then
    state.fled = true
    flee(wolf, enemy)
  end
end)
