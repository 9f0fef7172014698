-- Every handler exchanges things of equal worth, at the prices in ../../../worlds.c.
-- The variables "pot" and "tab" hold gold, and have no row while they are 0.

local function on(kind, handler) worldring.on("message", kind, handler) end

local function add(owner, name, amount)
  local total = (owner:get(name) or 0) + amount
  owner:set(name, total ~= 0 and total or nil)
end

local function pay_in(player, owner, name)
  player:take_gold(2)
  add(owner, name, 2)
end

local function pay_out(player, owner, name)
  player:give_gold(owner:get(name) or 0)
  owner:set(name, nil)
end

on("bank", function(player) player:open_bank() end)
on("buy", function(player) player:take_gold(12) player:give("coin", 4) end)
on("sell", function(player) player:take("coin", 3) player:give_gold(9) end)
on("forge", function(player)
  player:take("coin", 5)
  player:take_gold(5)
  player:give("helm", 1, "new")
end)
on("stake", function(player) pay_in(player, instance, "pot") end)
on("win", function(player) pay_out(player, instance, "pot") end)
on("owe", function(player) pay_in(player, player, "tab") end)
on("settle", function(player) pay_out(player, player, "tab") end)
on("ferry", function(player)
  pay_in(player, instance, "pot")
  player:teleport(math.random(4) == 1 and "den" or "plain")
end)
on("treat", function(player)
  local players = instance:players()
  for _ = 1, 3 do
    player:take("coin", 1)
    players[math.random(#players)]:give("coin", 1)
  end
end)
on("spill", function(player)
  for _, item in ipairs(player:items()) do
    if item.type == "coin" then
      player:take_item(item.id, 1)
      instance:drop("coin", player.x, player.y)
    end
  end
end)
on("waver", function(player) player:give_gold(7) return false end)

worldring.on("item_use", "helm", function(player) player:take("helm", 1) player:give_gold(20) end)
worldring.on("item_pick_up", function(player) pay_in(player, instance, "pot") end)
worldring.on("item_equip", function(player) pay_out(player, instance, "pot") end)
worldring.on("instance_tick", function()
  for _, player in ipairs(instance:players()) do pay_in(player, instance, "pot") end
end)
worldring.on("player_leave", function(player)
  pay_in(player, instance, "pot")
  worldring.on_outcome(function() add(instance, "visits", 1) end)
end)
