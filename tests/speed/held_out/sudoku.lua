local function fits(board, cell, digit)
  local column = cell % 9
  local row_start = cell - column
  for k = 0, 8 do
    if board[row_start + k] == digit or board[k * 9 + column] == digit then return false end
  end
  local corner = cell - cell % 27 + column - column % 3
  for down = 0, 2 do
    for across = 0, 2 do
      if board[corner + down * 9 + across] == digit then return false end
    end
  end
  return true
end

local function solve(board, cell)
  if cell == 81 then return true end
  if board[cell] ~= 0 then return solve(board, cell + 1) end
  for digit = 1, 9 do
    if fits(board, cell, digit) then
      board[cell] = digit
      if solve(board, cell + 1) then return true end
    end
  end
  board[cell] = 0
  return false
end

local clues = "530070000600195000098000060800060003400803001700020006060000280000419005000080079"
local answer
for _ = 1, 15 do
  local puzzle = {}
  for cell = 0, 80 do puzzle[cell] = tonumber(clues:sub(cell + 1, cell + 1)) end
  solve(puzzle, 0)
  answer = table.concat(puzzle, "", 0, 80)
end
print(answer)
