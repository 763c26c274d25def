"""Finding lessons in what a person typed. Start at `scan`.

sources, sessions, unread    choose the sessions to read
fingerprints, journal        identify their prompts, and keep a local copy of them
reading/                     asks a model or an agent for the lessons, and checks the answer
failures/                    finds the errors that recur in the agent's commands, and what fixed them
failure_lessons              proposes a lesson for each of those
offline                      works without a model: cues/ finds stated rules, and recurring/ repeated requests
signals                      turns what any of these found into signals for `proposals`
"""
