package event

// Exchange is a tool call and its result, in the host's own words.
type Exchange struct {
	Node int64
	// Agent is empty for the main agent.
	Agent string
	Tool  string
	// Input is the call's arguments, as JSON.
	Input string
	// Text is what the model read.
	Text string
	// Response is the result as the host gives it to a hook, as JSON, where the record has that.
	Response string
	// Failed is set where the host called the result an error.
	Failed bool
	// NotRun is set where the call was refused or cancelled.
	NotRun bool
	// Prompts and Compactions count those that came before it.
	Prompts, Compactions int
}

// Begin appends an exchange that has no result yet, and returns its index.
func (s *Session) Begin(at Event, tool, input string) int {
	s.Exchanges = append(s.Exchanges, Exchange{
		Node: at.Node, Agent: at.Agent, Tool: tool, Input: input, Prompts: s.prompts, Compactions: s.compactions,
	})
	return len(s.Exchanges) - 1
}

// Compacted notes that the model's context was replaced by a summary.
func (s *Session) Compacted() { s.compactions++ }
