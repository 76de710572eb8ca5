local seed, floor = 42, math.floor

local function roll(sides)
  seed = seed * 16807 % 2147483647
  return seed % sides
end

local function clamp(value, low, high)
  if value < low then return low end
  if value > high then return high end
  return value
end

local function percent(amount, rate) return floor(amount * rate / 100) end

local function map(items, f)
  local results = {}
  for index, item in ipairs(items) do results[index] = f(item) end
  return results
end

local function filter(items, f)
  local kept = {}
  for _, item in ipairs(items) do
    if f(item) then kept[#kept + 1] = item end
  end
  return kept
end

local function reduce(items, total, f)
  for _, item in ipairs(items) do total = f(total, item) end
  return total
end

local Product, Customer, Ledger = {}, {}, {}
Product.__index, Customer.__index, Ledger.__index = Product, Customer, Ledger

function Product.new(id)
  local group = ({"food", "tools", "books", "garden"})[id % 4 + 1]
  return setmetatable({
    code = "product-" .. id, price = 200 + id * 37 % 1800, weight = 1 + id % 9, group = group,
    stock = 40, on_order = 0, sold = 0,
  }, Product)
end

function Product:is_low() return self.stock + self.on_order < 15 end
function Product:batch() return clamp(floor(self.sold / 4), 20, 80) end
function Product:worth() return self.stock * self.price end

function Product:take(count)
  local taken = count < self.stock and count or self.stock
  self.stock = self.stock - taken
  self.sold = self.sold + taken
  return taken
end

function Product:receive(count)
  self.stock = self.stock + count
  self.on_order = self.on_order - count
end

function Customer.new(id)
  local region = ({"home", "europe", "overseas"})[id % 3 + 1]
  return setmetatable({region = region, spent = 0, points = 0, complaints = 0}, Customer)
end

function Customer:tier()
  if self.spent > 400000 then return "gold" end
  if self.spent > 100000 then return "silver" end
  return "basic"
end

function Customer:pay(amount)
  self.spent = self.spent + amount
  self.points = self.points + floor(amount / 500)
end

function Customer:redeem(amount)
  if self.points < 100 or amount < 3000 then return 0 end
  self.points = self.points - 100
  return 1000
end

function Ledger.new() return setmetatable({accounts = {}, entries = 0}, Ledger) end

function Ledger:book(account, amount)
  self.accounts[account] = (self.accounts[account] or 0) + amount
  self.entries = self.entries + 1
end

function Ledger:balance(account) return self.accounts[account] or 0 end

local function discount_rate(customer, count)
  local tier = customer:tier()
  local rate = tier == "gold" and 10 or tier == "silver" and 5 or 0
  return count >= 4 and rate + 3 or rate
end

local function tax_rate(product, region)
  if region == "overseas" then return 0 end
  return (product.group == "food" or product.group == "books") and 7 or 19
end

local function postage(weight, region, value)
  if region == "home" and value > 5000 then return 0 end
  local base = region == "home" and 400 or region == "europe" and 900 or 2000
  return base + clamp(weight - 5, 0, 30) * 50
end

local function is_weekend(day) return day % 7 >= 5 end
local function orders_on(day) return is_weekend(day) and 160 or 110 + day % 30 end

local function fill_basket(products)
  local basket = {}
  for line = 1, 1 + roll(4) do
    local product = products[roll(#products) + 1]
    basket[line] = {product = product, count = 1 + roll(5)}
  end
  return basket
end

local function price_line(line, customer, ledger)
  local taken = line.product:take(line.count)
  if taken < line.count then
    customer.complaints = customer.complaints + 1
    ledger:book("lost_sales", (line.count - taken) * line.product.price)
  end
  local gross = taken * line.product.price
  local net = gross - percent(gross, discount_rate(customer, taken))
  local tax = percent(net, tax_rate(line.product, customer.region))
  ledger:book(line.product.group, net)
  ledger:book("tax", tax)
  return {amount = net + tax, weight = taken * line.product.weight}
end

local function check_out(basket, customer, ledger)
  local lines = map(basket, function(line) return price_line(line, customer, ledger) end)
  local amount = reduce(lines, 0, function(sum, line) return sum + line.amount end)
  local weight = reduce(lines, 0, function(sum, line) return sum + line.weight end)
  if amount == 0 then return end
  local shipping = postage(weight, customer.region, amount)
  local voucher = customer:redeem(amount)
  ledger:book("postage", shipping)
  if voucher > 0 then ledger:book("vouchers", voucher) end
  customer:pay(amount + shipping - voucher)
end

local function reorder(products, deliveries, day, ledger)
  for _, product in ipairs(filter(products, function(each) return each:is_low() end)) do
    local count = product:batch()
    product.on_order = product.on_order + count
    deliveries[#deliveries + 1] = {product = product, count = count, due = day + 3}
    ledger:book("purchases", percent(count * product.price, 55))
  end
end

local function unload(deliveries, day)
  while #deliveries > 0 and deliveries[1].due <= day do
    local delivery = table.remove(deliveries, 1)
    delivery.product:receive(delivery.count)
  end
end

local function close_month(products, ledger)
  for _, product in ipairs(products) do
    ledger:book("storage", percent(product:worth(), 1))
    product.price = percent(product.price, product.sold > 150 and 102 or 99)
    product.sold = 0
  end
end

local function run_year()
  local products, customers, ledger, deliveries = {}, {}, Ledger.new(), {}
  for id = 1, 200 do products[id] = Product.new(id) end
  for id = 1, 500 do customers[id] = Customer.new(id) end
  for day = 1, 365 do
    unload(deliveries, day)
    for _ = 1, orders_on(day) do
      local basket = fill_basket(products)
      check_out(basket, customers[roll(#customers) + 1], ledger)
    end
    if not is_weekend(day) then reorder(products, deliveries, day, ledger) end
    if day % 30 == 0 then close_month(products, ledger) end
  end
  return ledger.entries .. " " .. ledger:balance("tools") .. " " .. ledger:balance("lost_sales")
end

print(run_year())
