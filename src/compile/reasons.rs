//! Why a call goes to the VM, and what a modder can do about it.

/// The words that follow "it": the cause, and then the change to make.
pub(crate) type Reason = &'static str;

/// Each group of causes comes after the advice that they share, so that no cause is without any.
macro_rules! reasons {
    ($($advice:literal { $($name:ident = $cause:literal,)+ })+) => {
        $($(pub(crate) const $name: Reason = concat!($cause, "; ", $advice);)+)+
    };
}

reasons! {
    "mend the script's error, or else give it the type that is asked for" {
        WRONG_ARITHMETIC = "does arithmetic that is wrong, or is not compiled",
        TYPE_OF_NOTHING = "asks for the type of nothing",
        NOT_A_FUNCTION = "calls something that is not a function",
        NOT_A_RECEIVER = "sends to something that is not an agent",
        NOT_A_STRING = "gives something else where a string is needed",
        NOT_A_LEADER = "follows something that is not an agent or a target",
        NOT_A_TARGET = "gives something else where a target is needed",
        NO_FIELDS = "reads a field of something that has none",
        NIL_FLAG = "gives nil where true or false is needed",
        NOT_A_NUMBER = "gives something else where a number is needed",
        NOT_A_VECTOR = "gives something else where a vector is needed",
    }
    "mend the script's error" {
        EMPTY_RANDOM_RANGE = "draws from a range that is empty",
        NOT_FINITE = "returns a vector that is not finite",
        UNKNOWN_STATE = "returns a state that is not there",
        UNKNOWN_FORMATION = "names a formation that is not there",
        FAILED_ASSERTION = "fails an assertion",
        EMPTY_CLAMP_RANGE = "clamps to a range that is empty",
        STORED_NAN = "stores or sends NaN",
        FAILED_METHOD = "calls a method that fails",
        NAN_ARGUMENT = "gives NaN where a number is needed",
        VECTOR_OUT_OF_RANGE = "gives a vector that is out of range",
        UNKNOWN_PARAM = "reads a param that is not there",
        UNKNOWN_GLOBAL = "reads a global that is not there",
    }
    "do that only when something has changed, behind an `if`, or in `enter` or a handler" {
        JOINED_STRINGS = "joins strings",
        VM_METHOD = "calls a method that is not compiled",
        VM_ASSIGNMENT = "assigns a field that is not compiled",
        VM_FIELD = "reads a field that is not compiled, or is not there",
        VM_FUNCTION = "calls a library function that is not compiled",
        VM_CALL_FORM = "calls a function in a way that is not compiled",
        METATABLE = "uses `host`, or a table that has a metatable",
        CHANGED_SPACING = "changes its spacing",
    }
    "split it between `think` and `steer`, or between entries" {
        TOO_LONG = "is too long",
        TOO_LONG_INLINED = "is too long, with all that it calls",
        TOO_MANY_EFFECTS = "has too many effects",
        TOO_MUCH_REACHED = "reaches too many tables and functions",
    }
    "put its inner parts in locals or helpers" {
        DEEP_SYNTAX = "nests too deeply",
        DEEP_FUNCTIONS = "nests functions too deeply",
    }
    "use a loop" {
        LOCAL_RECURSION = "has a local function that calls itself",
        RECURSION = "calls itself",
        DEEP_CALLS = "calls too deeply",
    }
    "loop less, and let all agents take the same branches where they can" {
        LONG_RUN = "runs for too long",
        NEAR_FUEL_LIMIT = "comes near the limit on fuel",
        NEAR_EVENT_LIMIT = "comes near the limit on events or messages",
        TOO_MANY_TABLES = "makes too many tables or functions",
    }
    "use a smaller radius, or a tag" {
        MANY_NEIGHBOURS = "has too many neighbours",
        MANY_FOLLOWERS = "has too many followers",
        MANY_HOLDERS = "finds too many holders",
        MANY_OBSTACLES = "finds too many obstacles",
    }
    "keep that value in `own` or `me.memory`" {
        OUTER_ASSIGNMENT = "assigns a variable from outside the function",
        CHANGING_MODULE_VARIABLE = "uses a variable of the module that a function assigns",
    }
    "pass the variable as an argument" {
        SHARED_VARIABLE = "has an inner function that shares a variable which is assigned",
        DROPPED_VARIABLE = "uses a variable that Luau has left out",
    }
    "use locals, or make the table whole in one go" {
        CHANGED_TABLE = "changes a table",
        COMPUTED_KEYS = "makes a table with keys that are worked out",
        LIST_WITH_NIL = "makes a list with nil in it",
    }
    "keep each number or vector under a key of its own" {
        STORED_TABLE = "stores or sends a table",
        IRREGULAR_VALUE = "reads a list, a record or an agent that has gone",
    }
    "use a list, with `ipairs` or a counting loop" {
        OWN_ITERATOR = "loops with an iterator of its own",
        LOOP_OVER_RECORD = "loops over a record",
        LOOP_OVER_OTHER = "loops over something that is not a list",
        INDEX_OF_OTHER = "indexes something that is not a list",
        LENGTH_OF_OTHER = "takes the length of something that is not a list",
    }
    "use a small table whose keys are names, or a list" {
        ODD_KEY = "has a key that is neither a string nor a number",
        ODD_TABLE = "uses a table that is large, or has keys besides a list's and strings",
        LONG_LIST = "has too long a list",
    }
    "use a short, plain string" {
        ODD_STRING = "has a string that is long, or has escapes",
        LONG_STRING = "uses a long string",
    }
    "assign one thing in each statement" {
        LONG_ASSIGNMENT = "assigns too many things at once",
        DOUBLE_ASSIGNMENT = "assigns one thing twice at once",
    }
    "write it as a `local function`" {
        GLOBAL_FUNCTION = "declares a function that is not local",
    }
    "name each argument" {
        VARARGS = "uses `...`",
    }
    "write it in plain Lua 5.1" {
        ODD_SYNTAX = "uses syntax that is not compiled",
        ODD_OPERATOR = "uses an operator that is not compiled",
        ODD_NUMBER = "has a number in a form that is not compiled",
    }
    "compare a number or a name in them" {
        COMPARED_TABLES = "compares tables or functions",
    }
    "read it first" {
        ORDER_AFTER_TARGET = "reads `order` after setting a target",
        OUTCOME_AFTER_CHANGE = "reads `outcome` after a new target, a route or an event",
    }
    "ask for one route in each call" {
        SECOND_ROUTE = "asks for a route while its routes change",
    }
    "settle once in each call, before any event or new target" {
        SECOND_SETTLING = "calls `settle` while its journey changes",
    }
    "`table.freeze` it, and each table in it" {
        UNFROZEN_TABLE = "uses a table that might change",
    }
    "give it a function of your own, and leave those two names alone" {
        NOT_LINKED = "is a library function, or in a file that replaces `pairs` or `ipairs`",
    }
    "switch that on" {
        SWITCHED_OFF = "is not compiled, as that is switched off",
    }
}
