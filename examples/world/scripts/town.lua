-- The merchant, the banker and the inn. maps/town.tmx says where they are.

local FOR_SALE = {
  { item = "bread", price = 1 },
  { item = "potion", price = 5 },
  { item = "helmet", price = 20 },
}
local WANTED = {
  { item = "pelt", price = 3 },
  { item = "sword", price = 8 },
}

-- Neither checks the purse or the bag. If one half cannot be done, the server does neither, and
-- on_outcome hears why.
local function buy(player, ware)
  player:take_gold(ware.price)
  player:give(ware.item)
end

local function sell(player, ware)
  player:take(ware.item)
  player:give_gold(ware.price)
end

local REPLIES = {
  ok = "A pleasure.",
  full = "Your bag is full.",
  not_enough = "You have too little for that.",
}

-- A choice is its text and the function that runs if the player picks it.
local function choice(verb, deal, ware)
  return {
    ("%s %s for %d gold"):format(verb, ware.item, ware.price),
    function(player)
      deal(player, ware)
      worldring.on_outcome(function(_, result) player:tell(REPLIES[result] or "Try me again.") end)
    end,
  }
end

worldring.on("interact", "merchant", function(_, player)
  local choices = {}
  for _, ware in ipairs(FOR_SALE) do
    table.insert(choices, choice("Buy", buy, ware))
  end
  for _, ware in ipairs(WANTED) do
    if player:count(ware.item) > 0 then table.insert(choices, choice("Sell", sell, ware)) end
  end
  table.insert(choices, { "Leave" })
  player:menu(("What will it be? You have %d gold."):format(player:gold()), choices)
end)

-- The bank belongs to the account, so all of a player's characters share it.
worldring.on("interact", "banker", function(_, player)
  player:open_bank()
end)

-- The inn is a region inside the region "emberfall", with a light of its own.
worldring.on("region_enter", "inn", function(player)
  player:heal(player.health_max - player.health)
  player:tell("You rest by the fire, and your wounds close.")
end)
