-- For wrk: posts the given files in turn. Arguments: a content type, then the files.
local requests, turn = {}, 0

function init(arguments)
    for index = 2, #arguments do
        local file = assert(io.open(arguments[index], "rb"))
        requests[index - 1] = wrk.format("POST", nil, { ["Content-Type"] = arguments[1] }, file:read("*a"))
        file:close()
    end
end

function request()
    turn = turn % #requests + 1
    return requests[turn]
end

function done(summary)
    print(string.format("[%d, %d]", summary.requests - summary.errors.status, summary.duration))
end
