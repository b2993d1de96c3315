"""The sentences that ask a model to mark its answer."""

NUMBER_INSTRUCTION = 'End your reply with a line of the form "Final answer: <number>".'
CHOICE_INSTRUCTION = 'End your reply with a line of the form "Final answer: <option>".'
TEXT_INSTRUCTION = 'End your reply with a line of the form "Final answer: <answer>".'
