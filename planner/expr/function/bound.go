// Package function is the one table of scalar functions, operators and
// aggregates. Compiled queries and the load pipeline's evaluator both use it.
package function

import (
	"cmp"
	"context"
	"time"

	"copyinto/planner/value"
)

// Env is what a function may know of the session.
type Env struct {
	Settings value.Settings
	// Now is the statement's start.
	Now              time.Time
	Database, Schema string
	// NewID makes a UUID; tests of load scripts fix its sequence.
	NewID func() string
	// Facts answer the functions that only the executor can, by the function's
	// name, such as "OBJECT_ID". See session.go for their arguments and types.
	Facts map[string]Fact
	// Running is set when what is bound will serve later statements too, and is then the Env that each of them runs in.
	Running *Env
	// Context is the running statement's. A function that may never end by itself ends with it.
	Context context.Context
}

// Start is the time of the statement that is running.
func (e *Env) Start() time.Time { return cmp.Or(e.Running, e).Now }

// StatementContext is the context of the statement that is running.
func (e *Env) StatementContext() context.Context {
	return cmp.Or(cmp.Or(e.Running, e).Context, context.Background())
}

// ofStatement marks a function whose value holds for one statement, and so must not be folded for several.
func ofStatement(bind binder) binder {
	return func(c *call) (*Bound, error) {
		if c.env.Running != nil {
			return volatile(bind)(c)
		}
		return bind(c)
	}
}

// Fact answers a function about the session. It gets the arguments as written, NULLs included.
type Fact func(args []value.Value) (value.Value, error)

// Provide sets the answer to the named function.
func (e *Env) Provide(name string, fact Fact) {
	if e.Facts == nil {
		e.Facts = map[string]Fact{}
	}
	e.Facts[name] = fact
}

// Arg describes an argument at planning time.
type Arg struct {
	Type value.Type
	// Const is the argument's value when it is a constant. A date part, such as
	// DATEADD's first argument, arrives as constant text.
	Const *value.Value
}

// Bound is a scalar function or operator resolved for its argument types.
type Bound struct {
	Name string
	// Params are the types that the caller casts the arguments to.
	Params []value.Type
	Result value.Type
	// Eval must be safe for concurrent use and must not keep args. Its result may alias them.
	Eval func(args []value.Value) (value.Value, error)
	// Lazy is set on conditionals such as IFF, and asks only for the arguments that it needs.
	Lazy func(arg func(i int) (value.Value, error)) (value.Value, error)
	// TakesNulls is set when Eval wants NULL arguments. Otherwise any NULL gives NULL without a call.
	TakesNulls bool
	// Native is a SQLite expression over {1}, {2}, ... that means exactly the same while
	// no decimal argument is wide; "" when there is none. It may name an argument more
	// than once, and may hold {go}, the call of Eval, for the values that it cannot handle.
	Native string
	// AnyWidth is set when Native holds for wide decimals too.
	AnyWidth bool
	// Volatile functions differ from call to call, so are never folded.
	Volatile bool
	// Reads is nil unless Eval runs queries on the statement's connection, and then holds the IDs of their tables.
	Reads map[int64]bool
	// AsksSession is set when Eval reads the session's state, so no other goroutine may call it.
	AsksSession bool
	// InCopy is set when Snowflake allows the function in a transforming COPY.
	InCopy bool
}

// Aggregate is an aggregate or window function resolved for its argument types.
type Aggregate struct {
	Name   string
	Params []value.Type
	Result value.Type
	// New starts a group. It is nil for a function that needs OVER, which always has a Native form.
	New func() Accumulator
	// Native is one call of a SQLite aggregate, with the meaning that it has in Bound; "" when there is none.
	Native   string
	AnyWidth bool
	// Split is set where SQLite can do part of the work. wide says that an argument may be a decimal stored as text.
	Split func(wide bool) *Split
}

// Accumulator folds one group.
type Accumulator interface {
	// Step takes a row's arguments, NULLs included, and copies what it keeps.
	Step(args []value.Value) error
	// Result may be called again after further steps.
	Result() (value.Value, error)
}
