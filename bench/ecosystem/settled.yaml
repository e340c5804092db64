# Every result but a plain pass. `subjects` is a pattern for "GIVEN EXPRESSION", and `direct` names the script in
# direct/ that shows the same without Instar. The scripts that no entry names show false alarms that are mended.
- {kind: defect, direct: temperature_index, subjects: '^cancer .*temperature', fails: [train_index]}
- {kind: defect, direct: temperature_labels, subjects: '^wine_from_one .*temperature', varies: true}
- {kind: defect, direct: apply_to_cols_order, subjects: ApplyToCols, fails: [column_order]}
- {kind: defect, direct: perceptron_softmax, subjects: MultiLayerPerceptron, fails: [probabilities]}
- {kind: defect, direct: grouped_one_row, subjects: GroupedClassifier, fails: [batch]}
- {kind: defect, direct: hierarchical_one_row, subjects: HierarchicalRegressor, fails: [batch]}
- {kind: defect, direct: estimator_transformer_rows, subjects: EstimatorTransformer, exit: 3}
- {kind: defect, direct: drop_invariant_refit, subjects: drop_invariant=True, warns: [refit]}
- {kind: defect, direct: skorch_pickle, subjects: skorch, fails: [pickle]}
- {kind: defect, direct: datetime_ordinal_params, subjects: DatetimeOrdinal}  # No relation clones a model.
- {kind: defect, direct: byzfl_caf, subjects: byzfl.CAF, fails: [equal_updates, outliers]}
- {kind: defect, direct: byzfl_smea, subjects: byzfl.SMEA, fails: [equal_updates, outliers]}
- {kind: defect, direct: bulyan_list, subjects: aggregate_bulyan, fails: [inputs_unchanged]}
- {kind: design, direct: ecod_batch, subjects: ECOD|COPOD, fails: [batch, large_batch, test_subset]}
- kind: design
  direct: random_sample_batch
  subjects: RandomSampleImputer\(\)
  fails: [batch, batch_with_gaps, large_batch, test_subset]
- {kind: design, direct: byzfl_designs, subjects: GeometricMedian|CenteredClipping, fails: [scale, translation]}
- {kind: design, direct: byzfl_designs, subjects: MoNNA, fails: [client_order, outliers]}
- {kind: no verdict, direct: psi_drops_all, subjects: DropHighPSIFeatures, exit: 3}
