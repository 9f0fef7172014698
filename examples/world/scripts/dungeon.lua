-- The lever, the gate and the boss.
--
-- Doors and ordinary creatures start afresh when the server does. A dungeon's variables and its
-- persistent creatures last until it expires or is reset.

-- A field of the game's own, which every client that sees the lever is sent. Numbers start at 32.
local FIELD_POSE = 32

local function show_pose(lever, pulled)
  lever:set_field(FIELD_POSE, pulled and "down" or "up")
end

worldring.on("interact", "lever", function(lever, player)
  if instance:get("lever_pulled") then
    player:tell("It will not move again.")
    return
  end
  instance:set("lever_pulled", true)
  -- A door opens at once, so wait until the variable is safely stored.
  worldring.on_outcome(function(ok)
    if not ok then return end
    show_pose(lever, true)
    instance:open_door("gate")
    instance:tell("A chain rattles, and the gate rises.")
  end)
end)

-- After a restart, these two put things back as the variable says.
worldring.on("instance_start", "dungeon-2", function()
  if instance:get("lever_pulled") then instance:open_door("gate") end
end)

worldring.on("creature_spawn", "lever", function(lever)
  show_pose(lever, instance:get("lever_pulled"))
end)

-- The king is made once, in the same write as the variable that says so. His death deletes him in
-- the same write as makes his loot, so he stays dead and pays once.
worldring.on("instance_start", "dungeon-3", function()
  if instance:get("king_risen") then return end
  instance:set("king_risen", true)
  instance:spawn_persistent("cinder_king", 19, 7)
end)

worldring.on("creature_death", "cinder_king", function()
  instance:tell("The Cinder King crumbles to ash.")
end)
