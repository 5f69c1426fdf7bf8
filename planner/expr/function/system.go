package function

import (
	"math"
	"strconv"
	"strings"
	"time"

	"copyinto/grammar/diag"
	"copyinto/planner/value"
)

// systemFacts lists Snowflake's SYSTEM$ functions about pipes, tasks and mail, which Env.Facts answers.
// None is folded, since some act and the others' answers change.
func systemFacts() []entry {
	text := volatile(fact("t", textResult, nil))
	sent := volatile(fact("t", func(c *call) value.Type { return c.types.Boolean }, nil))
	return []entry{
		{names: "SYSTEM$PIPE_STATUS", in: snowflake, arity: exactly(1), bind: text},
		{names: "SYSTEM$PIPE_FORCE_RESUME", in: snowflake, arity: between(1, 2), bind: text},
		{names: "SYSTEM$CURRENT_USER_TASK_NAME", in: snowflake, bind: text},
		{names: "SYSTEM$SET_RETURN_VALUE SYSTEM$TASK_RUNTIME_INFO", in: snowflake, arity: exactly(1), bind: text},
		{names: "SYSTEM$TASK_DEPENDENTS_ENABLE", in: snowflake, arity: exactly(1), bind: text},
		{names: "SYSTEM$GET_PREDECESSOR_RETURN_VALUE", in: snowflake, arity: between(0, 1), bind: text},
		{names: "SYSTEM$GET_TASK_GRAPH_CONFIG", in: snowflake, arity: between(0, 1), bind: text},
		{names: "SYSTEM$SEND_EMAIL", in: snowflake, arity: between(4, 5), bind: sent},
		{names: "SYSTEM$CANCEL_QUERY SYSTEM$CANCEL_ALL_QUERIES", in: snowflake, arity: exactly(1), bind: served(text)},
		{names: "SYSTEM$ABORT_SESSION", in: snowflake, arity: exactly(1), bind: served(text)},
		{names: "SYSTEM$WAIT", in: snowflake, arity: between(1, 2), bind: bindWait},
	}
}

// served binds a function about other sessions, which only a server answers.
func served(bind binder) binder {
	return func(c *call) (*Bound, error) {
		if c.env.Facts[c.name] == nil {
			return nil, diag.NotSupported.New(c.name + " outside a driver's session")
		}
		return bind(c)
	}
}

var waitUnits = map[string]time.Duration{
	"days": 24 * time.Hour, "hours": time.Hour, "minutes": time.Minute, "seconds": time.Second,
	"milliseconds": time.Millisecond, "microseconds": time.Microsecond, "nanoseconds": time.Nanosecond,
}

// bindWait answers at once. Scripts wait for background work, and in a run none goes on meanwhile.
// A server has a fact of this name, which waits for so many nanoseconds.
func bindWait(c *call) (*Bound, error) {
	b := c.bound("it", c.types.Text, func(args []value.Value) (value.Value, error) {
		amount, unit := args[0].Int(), "seconds"
		if len(args) > 1 {
			unit = strings.ToLower(args[1].Text())
		}
		length, known := waitUnits[unit]
		if !known {
			return value.Null, errArgument.New(c.name, "'"+unit+"'", "the unit must be one such as 'SECONDS'")
		}
		if wait := c.env.Facts[c.name]; wait != nil {
			nanoseconds := min(max(amount, 0), math.MaxInt64/int64(length)) * int64(length)
			if _, err := wait([]value.Value{value.OfInt(nanoseconds)}); err != nil {
				return value.Null, err
			}
		}
		return textOf("waited " + strconv.FormatInt(amount, 10) + " " + unit)
	})
	b.Volatile = c.env.Facts[c.name] != nil
	return b, nil
}
