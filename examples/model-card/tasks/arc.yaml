# A card's "ARC": the plain mean of Easy and Challenge, by length-normalised likelihood.
group: arc
task:
  - task: arc_easy
    dataset_kwargs: {data_files: {test: data/arc/arc_easy.jsonl}}
  - task: arc_challenge
    dataset_kwargs: {data_files: {test: data/arc/arc_challenge.jsonl}}
aggregate_metric_list:
  - {metric: acc_norm, weight_by_size: false}

# These read a local copy, whose rows have `query`, `choices` and `gold`. For the hub's data,
# delete them and the two `dataset_kwargs` above.
dataset_path: json
dataset_name: null
training_split: null
validation_split: null
doc_to_text: "{{query}}\nAnswer:"
doc_to_choice: choices
doc_to_target: gold
