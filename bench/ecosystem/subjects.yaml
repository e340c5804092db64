# Each subject is a Python expression. `given` names a table of inputs.py, or an aggregator's kind.
- given: mixed_gaps
  subjects:
    - category_encoders.BackwardDifferenceEncoder()
    - category_encoders.BaseNEncoder(base=3)
    - category_encoders.BinaryEncoder()
    - category_encoders.CatBoostEncoder()
    - category_encoders.CountEncoder()
    - category_encoders.GrayEncoder()
    - category_encoders.HashingEncoder(max_process=1)
    - category_encoders.HelmertEncoder()
    - category_encoders.JamesSteinEncoder()
    - category_encoders.LeaveOneOutEncoder()
    - category_encoders.MEstimateEncoder()
    - category_encoders.OneHotEncoder()
    - category_encoders.OrdinalEncoder()
    - category_encoders.PolynomialEncoder()
    - category_encoders.QuantileEncoder()
    - category_encoders.RankHotEncoder()
    - category_encoders.SumEncoder()
    - category_encoders.SummaryEncoder()
    - category_encoders.TargetEncoder()
    - category_encoders.WOEEncoder()
    - feature_engine.imputation.MeanMedianImputer()
    - feature_engine.imputation.ArbitraryNumberImputer()
    - feature_engine.imputation.CategoricalImputer()
    - feature_engine.imputation.RandomSampleImputer()
    - feature_engine.imputation.AddMissingIndicator()
    - feature_engine.imputation.DropMissingData()
    - skrub.TableVectorizer()
    - skrub.Cleaner()
- given: mixed
  subjects:
    - feature_engine.encoding.OneHotEncoder()
    - feature_engine.encoding.OrdinalEncoder()
    - feature_engine.encoding.CountFrequencyEncoder()
    - feature_engine.encoding.MeanEncoder()
    - feature_engine.encoding.WoEEncoder()
    - feature_engine.encoding.RareLabelEncoder(n_categories=3)
    - feature_engine.encoding.StringSimilarityEncoder()
    - feature_engine.encoding.DecisionTreeEncoder(regression=False, param_grid=dict(max_depth=[2]))
    - feature_engine.preprocessing.MatchCategories()
    - feature_engine.preprocessing.MatchVariables(verbose=False)
- given: cancer
  subjects:
    - feature_engine.discretisation.EqualFrequencyDiscretiser()
    - feature_engine.discretisation.EqualWidthDiscretiser()
    - feature_engine.outliers.Winsorizer()
    - feature_engine.outliers.OutlierTrimmer()
    - feature_engine.transformation.LogTransformer()
    - feature_engine.transformation.BoxCoxTransformer()
    - feature_engine.transformation.YeoJohnsonTransformer()
    - feature_engine.transformation.ReciprocalTransformer()
    - feature_engine.creation.CyclicalFeatures()
    - feature_engine.creation.MathFeatures(['mean radius', 'mean texture'], ['sum', 'std'])
    - feature_engine.creation.RelativeFeatures(['mean radius'], ['mean texture'], ['div'])
    - feature_engine.scaling.MeanNormalizationScaler()
    - feature_engine.selection.DropConstantFeatures()
    - feature_engine.selection.DropDuplicateFeatures()
    - feature_engine.selection.DropCorrelatedFeatures(threshold=0.5)
    - feature_engine.selection.SmartCorrelatedSelection(threshold=0.5)
    - feature_engine.selection.DropHighPSIFeatures()
    - sklego.preprocessing.ColumnCapper()
    - sklego.preprocessing.InformationFilter(['mean texture'])
    - sklego.preprocessing.OrthogonalTransformer()
    - sklego.preprocessing.RandomAdder()
    - sklego.preprocessing.RepeatingBasisFunction(column='mean radius')
    - skrub.SquashingScaler()
- given: dates
  subjects:
    - feature_engine.datetime.DatetimeFeatures()
    - feature_engine.datetime.DatetimeSubtraction('end', 'start')
    - feature_engine.datetime.DatetimeOrdinal()
    - skrub.ApplyToCols(skrub.DatetimeEncoder(), cols=['start', 'end'])
- given: wine_array
  subjects:
    - mlxtend.feature_extraction.PrincipalComponentAnalysis(n_components=2)
    - mlxtend.feature_extraction.LinearDiscriminantAnalysis(n_discriminants=2)
    - mlxtend.feature_extraction.RBFKernelPCA(gamma=0.1, n_components=2)
    - mlxtend.preprocessing.MeanCenterer()
    - mlxtend.classifier.SoftmaxRegression(eta=0.001, epochs=30, random_seed=0)
    - mlxtend.classifier.OneRClassifier()
    - mlxtend.classifier.EnsembleVoteClassifier([sklearn.naive_bayes.GaussianNB(), sklearn.tree.DecisionTreeClassifier(max_depth=3, random_state=0)])
    - mlxtend.classifier.StackingClassifier([sklearn.naive_bayes.GaussianNB()], sklearn.naive_bayes.GaussianNB())
    - mlxtend.classifier.StackingCVClassifier([sklearn.naive_bayes.GaussianNB()], sklearn.linear_model.LogisticRegression(), use_probas=True)
- given: diabetes_array
  subjects:
    - mlxtend.regressor.LinearRegression()
    - mlxtend.regressor.StackingRegressor([sklearn.linear_model.Ridge()], sklearn.linear_model.Ridge())
- given: cancer
  subjects:
    - sklego.mixture.GMMClassifier()
    - sklego.neighbors.BayesianKernelDensityClassifier()
    - sklego.meta.Thresholder(sklearn.naive_bayes.GaussianNB(), 0.4)
    - sklego.meta.ConfusionBalancer(sklearn.naive_bayes.GaussianNB())
- given: wine
  subjects:
    - sklego.meta.OrdinalClassifier(sklearn.naive_bayes.GaussianNB())
    - sklego.meta.SubjectiveClassifier(sklearn.naive_bayes.GaussianNB(), dict(enumerate([0.3, 0.4, 0.3])))
- given: diabetes
  subjects:
    - sklego.linear_model.LowessRegression(sigma=100)
    - sklego.linear_model.LADRegression()
    - sklego.linear_model.ImbalancedLinearRegression()
    - sklego.meta.DecayEstimator(sklearn.linear_model.Ridge(), decay_kwargs=dict(decay_rate=0.999))
- given: mixed
  subjects:
    - sklego.meta.GroupedTransformer(sklearn.preprocessing.StandardScaler(), ['town', 'plan'])
    - sklego.meta.GroupedClassifier(sklearn.naive_bayes.GaussianNB(), ['plan', 'town'])
- given: mixed_gaps
  subjects:
    - category_encoders.CountEncoder(min_group_size=15, normalize=True)
    - category_encoders.CountTargetEncoder()
    - category_encoders.HashingEncoder(max_process=1, drop_invariant=True)
    - category_encoders.MultiHotEncoder()
    - category_encoders.OneHotEncoder(use_cat_names=True, drop_invariant=True, handle_unknown='indicator')
    - category_encoders.wrapper.NestedCVWrapper(category_encoders.TargetEncoder(), cv=2, random_state=0)
    - feature_engine.imputation.RandomSampleImputer(random_state=['age'], seed='observation')
- given: mixed_typed
  subjects:
    - category_encoders.CountEncoder()
    - category_encoders.LeaveOneOutEncoder()
    - category_encoders.CatBoostEncoder()
    - feature_engine.imputation.CategoricalImputer()
    - feature_engine.encoding.StringSimilarityEncoder()
    - lightgbm.LGBMClassifier(n_estimators=10, verbose=-1)
    - xgboost.XGBClassifier(n_estimators=5, enable_categorical=True)
- given: mixed
  subjects:
    - feature_engine.wrappers.SklearnTransformerWrapper(sklearn.preprocessing.OneHotEncoder(sparse_output=False), ['town'])
    - sklego.preprocessing.FormulaicTransformer('town + scale(age)')
    - skrub.AggTarget('town', 'mean')
- given: grouped
  subjects:
    - sklego.meta.HierarchicalRegressor(sklearn.linear_model.Ridge(), ['group'])
- given: cancer
  subjects:
    - sklego.preprocessing.MonotonicSplineTransformer()
    - sklego.preprocessing.LinearEmbedder()
    - sklego.meta.EstimatorTransformer(sklearn.naive_bayes.GaussianNB(), 'predict_proba')
    - sklearn.calibration.CalibratedClassifierCV(sklearn.naive_bayes.GaussianNB(), method='temperature', cv=2)
- given: wine_from_one
  subjects:
    - sklearn.calibration.CalibratedClassifierCV(sklearn.naive_bayes.GaussianNB(), method='temperature', cv=2)
- given: unlabelled
  subjects:
    - mlxtend.cluster.Kmeans(2, max_iter=3, random_seed=0)
- given: cancer_scaled
  subjects:
    - mlxtend.classifier.LogisticRegression(epochs=20, random_seed=0)
    - mlxtend.classifier.Adaline(random_seed=0)
    - mlxtend.classifier.MultiLayerPerceptron(eta=0.05, epochs=20, hidden_layers=[5], random_seed=0)
    - pyod.models.ecod.ECOD()
    - pyod.models.copod.COPOD()
- given: cancer
  subjects:
    - imblearn.pipeline.make_pipeline(imblearn.over_sampling.SMOTE(), sklearn.naive_bayes.GaussianNB())
    - imblearn.pipeline.make_pipeline(imblearn.under_sampling.NearMiss(), sklearn.naive_bayes.GaussianNB())
    - imblearn.pipeline.make_pipeline(imblearn.under_sampling.OneSidedSelection(), sklearn.naive_bayes.GaussianNB())
    - imblearn.pipeline.make_pipeline(imblearn.combine.SMOTEENN(), sklearn.naive_bayes.GaussianNB())
    - imblearn.ensemble.BalancedRandomForestClassifier(n_estimators=5)
    - imblearn.ensemble.RUSBoostClassifier(n_estimators=5)
- given: wine
  subjects:
    - sklearn.preprocessing.PowerTransformer()
    - sklearn.preprocessing.QuantileTransformer(n_quantiles=50)
    - sklearn.preprocessing.KBinsDiscretizer()
    - sklearn.preprocessing.SplineTransformer()
    - sklearn.decomposition.PCA()
    - sklearn.decomposition.KernelPCA(n_components=2, kernel='rbf')
    - sklearn.decomposition.NMF(n_components=2)
    - sklearn.decomposition.MiniBatchNMF(n_components=2)
    - sklearn.decomposition.LatentDirichletAllocation(n_components=2, max_iter=2)
    - sklearn.manifold.Isomap()
    - sklearn.manifold.LocallyLinearEmbedding()
    - sklearn.kernel_approximation.Nystroem(n_components=20)
    - sklearn.kernel_approximation.PolynomialCountSketch()
    - sklearn.feature_selection.SelectKBest(k=2)
    - sklearn.feature_selection.RFE(sklearn.tree.DecisionTreeClassifier(max_depth=3))
    - sklearn.neighbors.KNeighborsTransformer()
    - sklearn.neighbors.NeighborhoodComponentsAnalysis(max_iter=5)
    - sklearn.cluster.KMeans(n_clusters=3)
    - sklearn.cluster.Birch()
    - sklearn.mixture.GaussianMixture(2)
    - sklearn.ensemble.RandomTreesEmbedding(n_estimators=3)
    - sklearn.ensemble.IsolationForest(n_estimators=5)
    - sklearn.neural_network.BernoulliRBM(n_components=4, n_iter=2)
- given: cancer_gaps
  subjects:
    - sklearn.impute.SimpleImputer(add_indicator=True)
    - sklearn.impute.KNNImputer()
    - sklearn.impute.MissingIndicator()
    - xgboost.XGBClassifier(n_estimators=5)
    - lightgbm.LGBMClassifier(n_estimators=10, verbose=-1)
- given: categories
  subjects:
    - sklearn.preprocessing.OneHotEncoder(handle_unknown='infrequent_if_exist', min_frequency=15)
    - sklearn.preprocessing.OrdinalEncoder()
    - sklearn.preprocessing.TargetEncoder()
    - skrub.SimilarityEncoder()
- given: texts
  subjects:
    - sklearn.feature_extraction.text.TfidfVectorizer()
    - skrub.MinHashEncoder(n_components=4)
    - skrub.StringEncoder(n_components=4)
    - skrub.GapEncoder(n_components=3, max_iter=1)
- given: diabetes
  subjects:
    - xgboost.XGBRegressor(n_estimators=5, booster='dart', rate_drop=0.3)
    - lightgbm.LGBMRegressor(n_estimators=10, linear_tree=True, verbose=-1)
    - catboost.CatBoostRegressor(iterations=10, depth=3, thread_count=1, verbose=0, allow_writing_files=False)
- given: mixed
  subjects:
    - catboost.CatBoostClassifier(iterations=10, depth=3, cat_features=['town', 'plan'], thread_count=1, verbose=0, allow_writing_files=False)
- given: wine_float32
  subjects:
    - skorch.NeuralNetClassifier(skorch.toy.make_classifier(input_units=5, output_units=3), max_epochs=10, lr=0.05, train_split=None, verbose=0)
- given: mean
  subjects:
    - flwr.server.strategy.aggregate.aggregate
    - flwr.server.strategy.aggregate.aggregate_inplace
    - flwr.server.strategy.FedAvg()
    - flwr.serverapp.strategy.FedAvg()
    - flwr.serverapp.strategy.FedAvgM()
    - byzfl.Average()
- given: robust
  subjects:
    - functools.partial(flwr.server.strategy.aggregate.aggregate_bulyan, num_malicious=1, aggregation_rule=flwr.server.strategy.aggregate.aggregate_krum, to_keep=0)
    - flwr.server.strategy.Krum(num_malicious_clients=1)
    - flwr.server.strategy.Bulyan(num_malicious_clients=1, to_keep=0)
    - flwr.serverapp.strategy.FedMedian()
    - flwr.serverapp.strategy.FedTrimmedAvg()
    - flwr.serverapp.strategy.Krum(num_malicious_nodes=1)
    - flwr.serverapp.strategy.MultiKrum(num_malicious_nodes=1, num_nodes_to_select=3)
    - byzfl.Median()
    - byzfl.GeometricMedian()
    - byzfl.CenteredClipping()
    - byzfl.TrMean(f=1)
    - byzfl.Krum(f=1)
    - byzfl.MultiKrum(f=1)
    - byzfl.MDA(f=1)
    - byzfl.MoNNA(f=1)
    - byzfl.Meamed(f=1)
    - byzfl.SMEA(f=1)
    - byzfl.CAF(f=1)
