-- The way home, and who waits there.

-- Using an item spends it only if the handler takes it. This one never runs out.
worldring.on("item_use", "homestone", function(player)
  player:teleport("town")
end)

-- A persistent creature is stored with the ground it stands on, so the cat is where you left her.
worldring.on("instance_start", "house", function()
  if instance:get("has_cat") then return end
  instance:set("has_cat", true)
  instance:spawn_persistent("cat", 5, 4)
end)

worldring.on("interact", "cat", function(cat, player)
  player:tell(cat.name .. " purrs.")
end)
