-- Walls are on odd rows and columns.
local function open_tile()
  return math.random(-64, 63) * 2, math.random(-32, 31) * 2
end

worldring.on("instance_start", "wilds", function()
  if instance:get("peopled") then return end
  instance:set("peopled", true)
  for _ = 1, 6 do
    instance:spawn_persistent("nomad", open_tile())
    instance:spawn_persistent("brigand", open_tile())
  end
end)

worldring.on("message", "leap", function(player)
  if math.random(3) == 1 then player:teleport("wilds", open_tile()) end
end)

-- The map's middle is a border or a corner of most cuts.
local function middle_tile()
  return math.random(-10, 10) * 2, math.random(-10, 10) * 2
end

worldring.on("message", "home", function(player)
  if math.random(3) == 1 then player:teleport("wilds", middle_tile()) end
end)

-- Stored creatures are kept where the players are, and driven to and fro.
worldring.on("message", "herd", function(player)
  local herd = 0
  for _, creature in ipairs(player:near(40, "creature")) do
    if creature.type == "nomad" or creature.type == "brigand" then
      herd = herd + 1
      pcall(creature.move_to, creature, middle_tile())
    end
  end
  if herd < 4 then
    pcall(instance.spawn_persistent, instance, herd % 2 == 0 and "nomad" or "brigand", middle_tile())
  end
end)

-- Fields change as entities cross sectors and are hurt, often in the same step.
local function mark(entity)
  local value = math.random(3) > 1 and ("x"):rep(math.random(9)) or nil
  entity:set_field(31 + math.random(4), value)
end

for _, event in ipairs { "hurt", "sector_changed", "mobile_added", "item_added" } do
  worldring.on(event, mark)
end
