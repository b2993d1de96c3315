# lm-eval's gsm8k, on a local copy.
group: sums
task:
  - task: gsm8k
    dataset_path: json
    dataset_name: null
    dataset_kwargs:
      data_files: {train: data/gsm8k/train.jsonl, test: data/gsm8k/test.jsonl}
