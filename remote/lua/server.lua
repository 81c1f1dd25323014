-- These read the text of INFO server.
local function runIDOf(server) return string.match(server, 'run_id:(%w+)') end

-- The uptime is a difference of whole seconds, so it may be one too high.
local function isYoung(server, minUptime)
  return (tonumber(string.match(server, 'uptime_in_seconds:(%d+)') or 0) - 1) * 1000 < minUptime
end
