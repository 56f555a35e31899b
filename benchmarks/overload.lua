-- For wrk: posts one file and checks each reply.
-- Arguments: the file, the right reply's file, a pause in ms, and the number of connections.
local threads, waits, right, pause, connections = {}, 0
good, busy, wrong = 0, 0, 0

local function read(path)
    return assert(io.open(path, "rb")):read("*a")
end

function setup(thread)
    table.insert(threads, thread)
end

function init(arguments)
    wrk.method, wrk.body = "POST", read(arguments[1])
    right, pause, connections = read(arguments[2]), tonumber(arguments[3]), tonumber(arguments[4])
end

function delay()
    -- Uneven, so that the connections do not move in step. Their first requests are spread from the very start.
    waits = waits + 1
    return pause * (waits <= connections and math.random() or 0.5 + math.random())
end

function response(status, headers, body)
    if status == 200 and body == right then
        good = good + 1
    elseif status == 503 and headers["retry-after"] and body:find('"busy"', 1, true) then
        busy = busy + 1
    else
        wrong = wrong + 1
    end
end

function done(summary)
    local errors, thread = summary.errors, threads[1]
    local failed = thread:get("wrong") + errors.connect + errors.read + errors.write + errors.timeout
    print(string.format("[%d, %d, %d, %f]", thread:get("good"), thread:get("busy"), failed, summary.duration / 1e6))
end
