package event

// Exchange is a tool call and its result, in the host's own words.
type Exchange struct {
	Node int64
	// Agent is empty for the main agent.
	Agent, Tool, Dir string
	// Input is the call's arguments as JSON, and Text is what the model read.
	Input, Text string
	// Response is the result as the host gives it to a hook, as JSON, where the record has that.
	Response string
	// Outcome is the host's verdict on the call, and Exit a command's status where it is known.
	Outcome Outcome
	Exit    *int
	// Compactions counts those that came before it.
	Compactions int
}

// Begin appends an exchange that has no result yet, and returns its index.
func (s *Session) Begin(at Event, tool, input string) int {
	s.Exchanges = append(s.Exchanges, Exchange{Node: at.Node, Agent: at.Agent, Dir: at.Dir, Tool: tool, Input: input, Compactions: s.compactions})
	return len(s.Exchanges) - 1
}

// Compacted notes that the model's context was replaced by a summary.
func (s *Session) Compacted() { s.compactions++ }
