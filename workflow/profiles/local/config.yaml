# The jobs are many and alike, so an optimal schedule costs more than it saves.
scheduler: greedy
